"""Measure the ultrasonic front end's golden model: on simulated people, and on real echoes.

python bench/ultrasound.py [DATA], where DATA holds airware_iq.npz and mgesture_range_doppler.npz.
Neither comes from this sensor, so each tries only the stages that it can enter.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.signal import spectrogram

import woodlot
from woodlot import echoes
from woodlot.features.ultrasound import process
from woodlot.features.ultrasound.doppler import range_doppler_maps
from woodlot.features.ultrasound.measures import measure_maps
from woodlot.learn.folds import every_third_person, take
from woodlot_hw.format.ultrasound import GATES, HOP, PULSES

#: The simulator and the front end were developed on people with lower seeds.
FIRST_PERSON = 1000


def predict(X, y, test):
    model = woodlot.GestureForest(random_state=0).fit(take(X, ~test), y[~test])
    return model.predict(take(X, test))


def simulated(people: int, repetitions: int) -> None:
    X, y, subjects = echoes.recordings(people, repetitions, FIRST_PERSON)
    test = every_third_person(subjects)
    right = predict(X, y, test) == y[test]
    print(
        f"simulated, {people} people x {repetitions}, every third held out: "
        f"{right.mean():.1%} of {len(right)}"
    )
    print("  " + ", ".join(f"{g} {right[y[test] == g].mean():.0%}" for g in echoes.GESTURES))


def rest(minutes: int) -> None:
    rooms = (echoes.rest(echoes.Person.random(seed), 60.1, seed) for seed in range(minutes))
    features = np.concatenate([process(samples).features for samples in rooms])
    moving = features.any(axis=1).sum()
    print(f"simulated, {minutes} minutes of empty rooms: {moving} of {len(features)} frames move")


def doppler_stage(path: Path) -> None:
    """Clutter removal, window, FFT and magnitude, against SciPy on the unrounded echoes."""
    data = woodlot.read(path)
    gain = 4095 / max(np.abs(recording).max() for recording in data.X)
    fixed, floating = [], []
    for recording in data.X:
        fixed.append(range_doppler_maps(np.rint(gain * recording).astype(np.int16)))
        echo = gain * recording @ [1, 1j]
        options = {"return_onesided": False, "scaling": "spectrum", "mode": "magnitude"}
        spectra = spectrogram(echo, 1, "hann", PULSES, PULSES - HOP, **options)[2]
        floating.append(8 * np.fft.fftshift(spectra.T, axes=1))

    ours, theirs = np.concatenate(fixed).astype(float), np.concatenate(floating)
    strong = theirs >= 100
    error = np.abs(ours - theirs)
    moving = strong.any(axis=1)
    apart = np.abs(ours.argmax(axis=1) - theirs.argmax(axis=1))[moving]
    print(f"AirWare, {len(data.X)} recordings, {len(ours)} frames:")
    print(
        f"  cells of 100 or more differ by {np.mean(error[strong] / theirs[strong]):.1%} on "
        f"average; the rest by {error[~strong].mean():.1f} steps"
    )
    print(f"  the same strongest bin in {np.mean(apart == 0):.1%} of frames that have such a cell")
    test = every_third_person(data.subjects)
    for name, maps in (("fixed point", fixed), ("floating point", floating)):
        X = [np.log(1.0 + one[:, PULSES // 4 : -PULSES // 4]) for one in maps]
        accuracy = np.mean(predict(X, data.y, test) == data.y[test])
        print(f"  {name}, 21 gestures, unseen people: {accuracy:.1%} of {test.sum()}")


def feature_stage(path: Path) -> None:
    """The threshold and one receiver's 13 measures, against a forest that sees the whole map."""
    data = woodlot.read(path)
    maps = []
    for recording in data.X:
        # The source is a colour scale with no units. We take it to be 60 dB from end to end.
        magnitudes = 16 * 10 ** (recording.reshape(-1, 16, 32) / 255 * 3)
        moving = np.abs(magnitudes - np.median(magnitudes, axis=0))
        by_gate = moving.reshape(len(moving), 16, GATES, -1).mean(axis=3).transpose(0, 2, 1)
        maps.append(by_gate.repeat(PULSES // 16, axis=2).astype(np.uint16))

    print(f"M-Gesture, {len(maps)} recordings, 6 gestures, each of 2 people held out in turn:")
    pooled = [one.reshape(len(one), GATES * 8, -1).mean(axis=2) for one in maps]
    for name, X in (
        ("13 measures", [measure_maps(one) for one in maps]),
        ("the map as 8 x 8 cells", [np.log1p(one) for one in pooled]),
    ):
        tests = [data.subjects == person for person in np.unique(data.subjects)]
        right = np.concatenate([predict(X, data.y, test) == data.y[test] for test in tests])
        print(f"  {name}: {right.mean():.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="without it, only the simulation runs")
    folder = parser.parse_args().data
    simulated(people=90, repetitions=3)
    simulated(people=9, repetitions=10)
    rest(minutes=10)
    if folder:
        doppler_stage(folder / "airware_iq.npz")
        feature_stage(folder / "mgesture_range_doppler.npz")


if __name__ == "__main__":
    main()
