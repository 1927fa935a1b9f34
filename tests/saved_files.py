"""Seeded recordings, and ways to save them as people do."""

import numpy as np

import woodlot


def recording(seed, frames=20, channels=3):
    return np.random.default_rng(seed).normal(size=(frames, channels)).round(3)


def lines(values, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in np.asarray(values).tolist())


def table(values, header="ax,ay,az"):
    return f"{header}\n{lines(values)}"


def repetitions(recordings, header="ax,ay,az"):
    """As an Arduino sketch prints them."""
    return f"{header}\n" + "".join(lines(one) + "\n" for one in recordings)


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def read_file(folder, text, name="data.csv", **options):
    return woodlot.read(save(folder, {name: text}) / name, **options)


def assert_holds(data, recordings):
    assert [one.tolist() for one in data.X] == [np.asarray(one).tolist() for one in recordings]
