"""The simulated SoC on its own, against the golden model."""

import struct
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from listeners import EXERCISES, deaf_image, exercises, waving, waving_image

import woodlot
from woodlot import echoes
from woodlot.demo.streams import recorded, resting, simulated_echoes
from woodlot.image import assemble
from woodlot.stream import (
    Fault,
    Frame,
    Gesture,
    Listening,
    Sensor,
    Trouble,
    Watch,
    recognise,
    with_listening,
)
from woodlot.stream.golden import echo_frames
from woodlot.stream.unattended import board_holding, look_on
from woodlot_hw.format.image import Section
from woodlot_hw.format.link import Command
from woodlot_hw.format.registers import Lamp

MILLISECOND = 100_000
#: Segment A is the lowest bit.
ONE_ABD, ABSENT = bytes.fromhex("86 77 7c 5e 00 00 00 00"), bytes.fromhex("77 7c 6d 79 54 78 00 00")


def alone(image, play=None, signal=None):
    with closing(board_holding(image)) as board:
        if play:
            getattr(board.sensors, play)(signal)
        return list(look_on(board))


def unwatched(events):
    return [replace(each, votes=()) if isinstance(each, Gesture) else each for each in events]


@pytest.fixture
def device():
    with woodlot.connect("sim") as device:
        yield device


@pytest.fixture(scope="module")
def echo_image():
    stream = simulated_echoes(0, echoes.GESTURES[:2] * 4)[1]
    model = woodlot.GestureForest(8).fit(*recorded(Listening.ultrasound(), [stream]))
    return with_listening(woodlot.compile(model), Listening.ultrasound())


def test_waving_is_shown_once_on_the_display_the_leds_and_the_uart_within_a_millisecond():
    image, frames = waving_image(), waving().frames
    shown = alone(image, "play_accelerations", frames)
    assert [each.event for each in shown] == unwatched(recognise(image, frames))
    assert [image.about["labels"][each.event.output] for each in shown] == EXERCISES
    assert [each.leds for each in shown] == [1, 2, 3]
    assert shown[0].glyphs == ONE_ABD
    assert all(0 < each.delay < MILLISECOND for each in shown)


def test_echoes_at_the_pins_are_named_within_a_millisecond(echo_image):
    samples, stream = simulated_echoes(0, echoes.GESTURES[1:2], seed=1)
    (shown,) = alone(echo_image, "play_echoes", samples)
    assert [shown.event] == unwatched(recognise(echo_image, stream.frames))
    assert echo_image.about["labels"][shown.event.output] == echoes.GESTURES[1]
    assert 0 < shown.delay < MILLISECOND


def test_a_sensor_that_is_not_plugged_in_is_shown_as_absent(echo_image):
    for image in (waving_image(), echo_image):
        (shown,) = alone(image)
        assert (shown.event.fault, shown.glyphs, shown.leds) == (Fault.ABSENT, ABSENT, 0)


@pytest.mark.parametrize(("word", "fault"), [(2000, Fault.STUCK), (4095, Fault.CLIPPING)])
def test_a_receiver_that_fails_in_mid_gesture_is_reported_and_not_classified(
    echo_image, word, fault
):
    samples, _ = simulated_echoes(0, echoes.GESTURES[1:2], seed=1)
    samples[16 * 32 : 18 * 32, :, 1] = word
    events = [each.event for each in alone(echo_image, "play_echoes", samples)]
    assert events == recognise(echo_image, *echo_frames(samples))
    assert [each.fault for each in events] == [fault, Fault.NONE]


def test_a_clipped_and_a_frozen_wave_are_reported_and_the_one_between_is_named():
    image, (frames, done) = waving_image(), waving()
    frames[done[0][0][5], 1] = 2047
    frames[done[2][0][8] :] = frames[done[2][0][8]]
    events = [each.event for each in alone(image, "play_accelerations", frames)]
    assert events == unwatched(recognise(image, frames))
    told = [each.fault if isinstance(each, Trouble) else each.output for each in events]
    assert told == [Fault.CLIPPING, Fault.NONE, 1, Fault.STUCK]


def test_an_accelerometer_that_falls_silent_is_reported(device):
    device.board.sensors.play_accelerations(waving().frames[:5])
    device.load(waving_image())
    watch = Watch(device)
    assert list(watch.events()) == []
    device.board.hurry(60_000)
    device.board.sensors.run(5500, may_rest=False)
    device.board.hurry(1)
    assert next(watch.events()).fault == Fault.STUCK
    assert device.board.lamps & Lamp.TROUBLE


def test_a_sample_that_may_have_come_and_gone_while_a_frame_was_dealt_with_is_reported(device):
    device.board.sensors.play_accelerations(waving().frames[:3])
    device.load(waving_image())
    watch = Watch(device)
    # Reading a sample now takes longer than the 80 ms between two, and waiting for one does not.
    device.board.hurry(5000)
    assert next(watch.events()).fault == Fault.OVERRUN


def test_the_link_serves_predictions_while_the_board_listens(device):
    image, (frames, _), (X, y) = waving_image(), waving(), exercises(11, 12)
    device.load(image)
    device.board.sensors.play_accelerations(frames)
    watch = Watch(device, frames=True)
    for _ in range(20):
        assert device.predict(X).tolist() == y
    assert 0 < len(device.link.unread_events) < len(frames)
    events = list(watch.events())
    assert [each.readings for each in events if isinstance(each, Frame)] == frames.tolist()
    assert [each for each in events if isinstance(each, Gesture)] == recognise(image, frames)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"smoothing": 2, "quiet": 40, "loud": 60, "pause": 2, "shortest": 1, "longest": 24},
        {"absolute": True, "watched": (0, 2), "quiet": 260, "loud": 280, "limit": 0, "pause": 2},
        {"step": 1, "longest": 7, "agree": 3},
        {"step": 5, "longest": 25, "agree": 1, "reject": 0.2},
    ],
)
def test_frames_over_the_link_give_the_golden_models_cuts_faults_and_votes(device, changes):
    rng, (X, _) = np.random.default_rng(0), exercises(10, 12)
    # One is too long, one saturates the input stage, one freezes and one clips.
    moves = [X[0], np.tile(X[1], (3, 1)), X[2] * 5, X[1], X[3], X[4].copy(), X[5]]
    moves[5][6, 0] = -32768
    rests = [resting(np.tile(each[-1], (9, 1)), rng) for each in moves]
    rests[4][:6] = moves[4][-1]
    frames = np.concatenate([part for pair in zip(moves, rests, strict=True) for part in pair])
    image = waving_image(sensor=Sensor.LINK, **changes)
    device.load(image)
    watch = Watch(device)
    events = [event for part in np.array_split(frames, 7) for event in watch.send(part)]
    assert events == recognise(image, frames)
    assert sum(isinstance(each, Gesture) for each in events) >= 1


def test_frames_on_the_port_are_treated_the_same(device):
    image, frames = waving_image(sensor=Sensor.PORT), waving().frames
    device.load(image)
    watch = Watch(device)
    device.board.sensors.feed_port(frames)
    assert list(watch.events()) == recognise(image, frames)
    for readings in (2, 200):
        watch = Watch(device)
        device.board.sensors.feed_port(np.ones((1, readings)))
        assert [each.fault for each in watch.events()] == [Fault.MISSHAPEN]


def test_a_frame_that_was_under_way_on_the_port_when_listening_began_is_left_out(device):
    device.board.sensors.feed_port([[1, 2]], ends=False)
    watch = Watch(device, frames=True, sensor=Sensor.PORT)
    device.board.sensors.feed_port([[3]])
    device.board.sensors.feed_port([[4, 5, 6]])
    assert list(watch.events()) == [Frame(0, Fault.NONE, [4, 5, 6])]


def test_frames_sent_twice_count_once_and_a_gap_is_reported(device):
    device.load(waving_image(sensor=Sensor.LINK))
    watch = Watch(device, frames=True)
    for first in (0, 0, 1, 5):
        device.link.ask(Command.FRAMES, struct.pack("<IHH3h", first, 1, 3, first, 0, 0))
    assert list(watch.events()) == [
        Frame(0, Fault.NONE, [0, 0, 0]),
        Frame(1, Fault.NONE, [1, 0, 0]),
        Trouble(Fault.OVERRUN, 2),
        Frame(2, Fault.NONE, [5, 0, 0]),
    ]


def test_a_watch_that_is_not_renewed_lapses(device):
    device.load(waving_image(sensor=Sensor.LINK))
    watch = Watch(device, frames=True)
    device.board.hurry(60_000)
    device.board.sensors.run(20_000, may_rest=False)
    device.board.hurry(1)
    device.link.ask(Command.FRAMES, struct.pack("<IHH3h", 0, 1, 3, 0, 0, 0))
    assert not any(body[0] == 3 for body in device.link.events())
    watch.close()


def test_a_new_model_changes_what_the_board_listens_to():
    with woodlot.connect("sim", through_link=True) as device:
        device.load(waving_image(sensor=Sensor.LINK))
        assert len(Watch(device).send(waving().frames)) == 3
        device.load(deaf_image())
        with pytest.raises(woodlot.DeviceError, match="does not listen"):
            device.link.ask(Command.FRAMES, bytes(8))


def test_a_stream_section_that_would_overrun_the_history_is_reported():
    image = waving_image()
    sections = {section: image.section(section) for section in Section}
    sections[Section.STREAM] = replace(Listening.accelerometer(), longest=2000).to_bytes() + bytes(
        24
    )
    facts = ("needs", "inputs", "outputs", "trees", "decision_nodes")
    forged = assemble({}, sections, **{name: image.header[name] for name in facts})
    assert [each.event.fault for each in alone(forged)] == [Fault.MODEL]
    with pytest.raises(woodlot.ImageError, match="remembers 767 frames"):
        recognise(forged, waving().frames)
