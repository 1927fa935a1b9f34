import numpy as np
import pytest
from scipy.signal import spectrogram

from woodlot import echoes
from woodlot.errors import DataError
from woodlot.features.ultrasound import FEATURE_NAMES, FRAME_RATE, MOVEMENT, process
from woodlot.features.ultrasound.doppler import demodulate, range_doppler_maps
from woodlot.features.ultrasound.measures import frame_features, logarithm, measure_maps
from woodlot_hw.format.ultrasound import EchoHealth, Measure


@pytest.fixture(scope="module")
def samples():
    return echoes.perform(echoes.Person.random(3), "towards", 0)


def floating_maps(samples):
    """Mix down with a complex carrier, and let SciPy remove the mean, window and transform."""
    carrier = np.exp(-0.5j * np.pi * np.arange(4))
    phasors = np.einsum("pgsr,s->rgp", samples.reshape(-1, 8, 4, 3).astype(float), carrier)
    options = {"return_onesided": False, "scaling": "spectrum", "mode": "magnitude"}
    spectra = spectrogram(phasors, 1, "hann", 64, 32, detrend="constant", **options)[2]
    return 8 * np.fft.fftshift(spectra, axes=2).transpose(3, 0, 1, 2)


def test_maps_are_scipys_within_the_magnitudes_approximation(samples):
    ours, theirs = range_doppler_maps(demodulate(samples)), floating_maps(samples)
    assert theirs.max() > 1000
    assert np.all(ours <= 1.07 * theirs + 5)
    assert np.all(ours >= 0.97 * theirs - 5)


def test_full_scale_input_never_wraps():
    pulses = np.arange(64)[:, None, None]
    turns = np.arange(96).reshape(1, 32, 3) // 12 * 3 + np.arange(3)
    quarter = np.arange(32)[None, :, None] / 4
    square = np.cos(2 * np.pi * (quarter + 1 / 8 + pulses * turns / 64) + 0.01) > 0
    samples = (4095 * square).astype(np.uint16)
    ours, theirs = range_doppler_maps(demodulate(samples)), floating_maps(samples)
    assert theirs.max() > 40_000
    assert np.allclose(ours, theirs, rtol=0.07, atol=8)


def test_features_follow_a_floating_point_chain(samples):
    maps = floating_maps(samples)
    weights = np.maximum(maps - 32 - 2 * maps.mean(axis=(2, 3), keepdims=True), 0)
    strong = weights.sum(axis=(2, 3)) > 1000
    weights = weights[strong]
    total = weights.sum(axis=(1, 2))
    ours = process(samples).features[:, :39].reshape(-1, 3, 13)[strong]
    assert len(ours) > 20
    bins, gates = np.arange(-32, 32), np.arange(8) + 1.5
    assert np.allclose(ours[:, Measure.LEVEL] / 64, np.log2(total), atol=0.2)
    speed, distance = weights.sum(axis=1) @ bins / total, weights.sum(axis=2) @ gates / total
    assert np.allclose(ours[:, Measure.MEAN_SPEED] / 256, speed, atol=0.3)
    assert np.allclose(ours[:, Measure.MEAN_RANGE] / 256, distance, atol=0.1)


def test_measures_of_a_map_worked_by_hand():
    one = np.zeros((8, 64), np.uint16)
    # The threshold is 32 + 4,192 // 256 = 48.
    one[1, 32 + 10], one[4, 32 - 6] = 3072 + 48, 1024 + 48
    assert dict(zip(Measure, measure_maps(one).tolist(), strict=True)) == {
        Measure.LEVEL: 12 * 64,
        Measure.LEVEL_TOWARDS: 11 * 64 + 32,
        Measure.LEVEL_AWAY: 10 * 64,
        Measure.MEAN_SPEED_TOWARDS: 7.5 * 256,
        Measure.MEAN_SPEED_AWAY: 1.5 * 256,
        Measure.MEAN_SPEED: 6 * 256,
        Measure.LARGEST_SPEED_TOWARDS: 10 * 256,
        Measure.LARGEST_SPEED_AWAY: 6 * 256,
        Measure.PEAK_SPEED: 10 * 256,
        Measure.MEAN_RANGE: 3.25 * 256,
        Measure.SMALLEST_RANGE: 2.5 * 256,
        Measure.LARGEST_RANGE: 5.5 * 256,
        Measure.AREA: 2,
    }


def test_names_say_which_receivers_a_feature_compares():
    maps = np.zeros((1, 3, 8, 64), np.uint16)
    maps[0, [0, 1, 2], [0, 2, 7], [30, 35, 31]] = 1000
    named = dict(zip(FEATURE_NAMES, frame_features(maps)[0], strict=True))
    assert len(named) == 45
    assert named["left_mean_speed"] == -2 * 256
    assert named["right_less_left_largest_speed_towards"] == 3 * 256
    assert named["far_less_right_largest_speed_away"] == 256
    assert [FEATURE_NAMES[n] for n in MOVEMENT] == ["left_level", "right_level", "far_level"]


def test_the_logarithm_is_within_a_tenth_of_an_octave():
    values = np.unique(np.geomspace(1, 1 << 25, 5000).astype(int))
    assert np.allclose(logarithm(values, 6) / 64, np.log2(values), rtol=0, atol=0.102)


def test_there_are_nineteen_frames_a_second():
    assert pytest.approx(19, abs=0.02) == FRAME_RATE


def test_a_long_stream_is_its_frames_one_by_one():
    samples = np.random.default_rng(0).integers(1, 4095, (32 * 260 + 7, 32, 3), np.uint16)
    samples[:, :4] //= np.arange(len(samples), dtype=np.uint16)[:, None, None] % 3 + 1
    whole = process(samples)
    assert len(whole.features) == 259
    for frame in (0, 255, 256, 258):
        alone = process(samples[32 * frame : 32 * frame + 64])
        assert all(np.array_equal(a[frame], b[0]) for a, b in zip(whole, alone, strict=True))


@pytest.mark.parametrize(
    ("place", "word", "faults"),
    [
        (np.s_[70, 5, 1], 4095, {"clipping": 0b010}),
        (np.s_[95, 31, 2], 0, {"clipping": 0b100}),
        (np.s_[64:96, :, 0], 1234, {"stuck": 0b001}),
        (np.s_[64:96, :, 2], 0xFFFF, {"absent": 0b100, "stuck": 0b100, "clipping": 0b100}),
    ],
)
def test_a_fault_marks_the_two_frames_that_hold_it(samples, place, word, faults):
    broken = samples[:192].copy()
    broken[place] = word
    bits = EchoHealth.const(faults).as_bits()
    assert process(broken).health.tolist() == [0, bits, bits, 0, 0]


@pytest.mark.parametrize("pulses", [0, 63])
def test_too_few_pulses_make_no_frame(samples, pulses):
    assert process(samples[:pulses]).features.shape == (0, 45)


@pytest.mark.parametrize("wrong", [np.zeros((64, 32), np.uint16), np.zeros((64, 32, 3))])
def test_other_arrays_are_refused(wrong):
    with pytest.raises(DataError, match=r"uint16 with the shape \(pulses, 32, 3\)"):
        process(wrong)
