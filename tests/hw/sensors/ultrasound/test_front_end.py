import numpy as np
import pytest
from hw.sensors.ultrasound.rig import Rig

from woodlot import echoes
from woodlot.features.ultrasound import process
from woodlot_hw.format.ultrasound import EchoHealth

# On this clock, unlike 100 MHz, a tick is no whole number of cycles.
SLOW_HZ, FAST_HZ = 65_000_000, 100_000_000
PINS_AT_REST = 0b1100


@pytest.fixture(scope="module")
def gesture():
    return echoes.perform(echoes.Person.random(0), "close", 0, rest=0.1)


@pytest.fixture(scope="module")
def stroke(gesture):
    """Five frames in which the hand is in the beam."""
    part = gesture[32 * 8 : 32 * 14]
    assert process(part).features[:, 0].all()
    return part


def rig_playing(samples, clock_hz=FAST_HZ, *, hurry=True):
    rig = Rig(clock_hz, hurry=hurry)
    rig.chips.play(samples)
    return rig


def expect_golden(rig, samples):
    frames = []
    for features, health, coarse_map in zip(*process(samples), strict=True):
        frames.append(frame := rig.next_frame())
        assert frame.features.tolist() == features.tolist()
        assert frame.health == health
        assert frame.coarse_map == coarse_map.ravel().tolist()
    return frames


def test_a_simulated_gesture_gives_the_golden_features(gesture):
    frames = expect_golden(rig_playing(gesture), gesture)
    assert frames[2].ready_at - frames[1].ready_at < 60_000


def test_tones_at_every_speed_and_strength_give_the_golden_features():
    rng = np.random.default_rng(0)
    pulses, quarters = np.arange(64)[:, None, None], np.arange(32)[:, None] / 4
    parts = []
    for speed in range(-32, 32, 3):
        amplitudes = np.repeat(10 ** rng.uniform(-1, 4.5, (8, 3)), 4, axis=0)
        turns = quarters + pulses * (speed + np.arange(3)) / 64 + rng.random()
        parts.append(2048 + amplitudes * np.cos(2 * np.pi * turns))
    samples = np.concatenate(parts).clip(0, 4095).astype(np.uint16)
    assert process(samples).features[:, 7].max() == 32 * 256
    expect_golden(rig_playing(samples), samples)


def test_each_fault_of_each_receiver_is_reported(stroke):
    samples = np.tile(stroke, (5, 1, 1))
    for receiver, hops in enumerate(samples.reshape(3, 10, 32, 32, 3)):
        hops[0, 0, 0, receiver] = 0
        hops[2, :, :, receiver] = 2000
        hops[4, 31, 31, receiver] |= 0x8000 >> receiver
        hops[6, 31, 31, receiver] = 4095
    frames = expect_golden(rig_playing(samples), samples)
    assert {frame.health for frame in frames} == {0, *(1 << bit for bit in range(9))}


def test_unplugged_adcs_are_absent():
    assert EchoHealth.from_bits(Rig(FAST_HZ, hurry=True).next_frame().health).absent == 0b111


@pytest.mark.parametrize("clock_hz", [FAST_HZ, SLOW_HZ])
def test_at_real_pace_it_keeps_up_and_gives_the_same_numbers(stroke, clock_hz):
    samples = stroke[:96]
    first, second = expect_golden(rig_playing(samples, clock_hz, hurry=False), samples)
    assert clock_hz / (second.ready_at - first.ready_at) == pytest.approx(19, abs=0.02)
    # From the moment that the last sample is taken, to the last feature.
    assert first.latency == second.latency <= 13_400


def test_a_frame_left_too_long_is_kept_whole_and_costs_the_next(stroke):
    rig, golden = rig_playing(stroke, SLOW_HZ, hurry=False), process(stroke)
    rig.run(SLOW_HZ, until_valid=True)
    rig.run(SLOW_HZ // 18)
    late, after = rig.next_frame(), rig.next_frame()
    assert np.array_equal([late.features, after.features], golden.features[[0, 2]])
    assert (late.health, after.health) == (0, EchoHealth.const({"overrun": 1}).as_bits())


def test_it_is_silent_until_enabled():
    rig = Rig(FAST_HZ, hurry=True)
    rig.enable = False
    before, after = rig.run(1), rig.run(5000)
    assert (after.idle, after.valid, after.pins) == (1, 0, PINS_AT_REST)
    assert after.pin_changes == before.pin_changes


@pytest.mark.parametrize("off_for", [1, 3000])
def test_it_starts_afresh_whenever_it_was_stopped(stroke, off_for):
    rig = rig_playing(stroke)
    # While waking, while sampling, all through the making of a frame, and with one on offer.
    for cycles in (1, 20, 40, 1000, *range(88_000, 104_000, 890)):
        rig.run(cycles)
        rig.enable = False
        seen = rig.run(off_for)
        if off_for > 1:
            assert (seen.idle, seen.valid, seen.pins) == (1, 0, PINS_AT_REST)
        rig.chips.play(stroke)
        rig.enable = True
        rig.run(3)
        expect_golden(rig, stroke[:64])
        rig.enable = False
        rig.run(3000)
        rig.enable = True
