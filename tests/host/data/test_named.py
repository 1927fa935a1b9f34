"""Channels are matched by name from ``read`` to ``predict``, with nothing asked of the user."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

import woodlot
from woodlot.cli import main
from woodlot.data import Dataset


def saved(folder, columns, *, ragged):
    """Two gestures, each of which moves one channel, so that swapping those swaps the labels."""
    rng = np.random.default_rng(0)
    for label, moved in (("lift", "y"), ("push", "x")):
        (folder / label).mkdir(parents=True)
        for n in range(6):
            table = pd.DataFrame(rng.normal(size=(20 + n * ragged, 2)), columns=["x", "y"])
            table[moved] += 20
            table[columns].to_csv(folder / label / f"{n}.csv", index=False)
    return woodlot.read(folder)


@pytest.mark.parametrize("ragged", [False, True])
def test_files_with_their_columns_in_another_order_get_the_same_labels(tmp_path, capsys, ragged):
    data = saved(tmp_path / "usual", ["x", "y"], ragged=ragged)
    swapped = saved(tmp_path / "swapped", ["y", "x"], ragged=ragged)
    X, _, y, _ = train_test_split(data.X, data.y, random_state=0)
    model = woodlot.GestureForest(5).fit(X, y)
    woodlot.compile(model).save(tmp_path / "m.wlot")

    assert list(model.predict(swapped.X)) == list(swapped.y)
    assert list(model.predict([1.01 * each.copy() for each in swapped.X])) == list(swapped.y)
    with woodlot.connect("golden") as device:
        device.load(tmp_path / "m.wlot")
        assert list(device.predict(swapped.X)) == list(swapped.y)
        with pytest.raises(woodlot.DataError, match="has no column y"):
            device.predict(woodlot.read(tmp_path / "usual", ignore=["y"]).X)
    assert main(["run", str(tmp_path / "m.wlot"), str(tmp_path / "swapped")]) == 0
    assert [line.split(",")[-1] for line in capsys.readouterr().out.splitlines()] == list(swapped.y)


NAMES = ["x", "y", "z"]
#: Three recordings of three frames, so that no shape gives a mix-up of the axes away.
VALUES = np.arange(27.0).reshape(3, 3, 3) ** 1.5


def in_place(X):
    X = X.copy()
    X *= 2
    return X


@pytest.mark.parametrize(
    ("change", "names"),
    [
        (lambda X: X[::2], "xyz"),
        (lambda X: X[[2, 1], ...], "xyz"),
        (lambda X: X[:, 1:], "xyz"),
        (lambda X: X[0][:2], "xyz"),
        (lambda X: X.take([1], axis=0), "xyz"),
        (lambda X: X.copy(), "xyz"),
        (copy.deepcopy, "xyz"),
        (lambda X: pickle.loads(pickle.dumps(X)), "xyz"),
        (lambda X: X.astype(np.float32).round(1), "xyz"),
        (in_place, "xyz"),
        (lambda X: np.abs(X / [1, 2, 3] - X.mean(axis=1, keepdims=True)), "xyz"),
        (lambda X: np.clip(np.nan_to_num(X), 0, 9), "xyz"),
        (lambda X: np.where(X > 9, X, 0), "xyz"),
        (lambda X: np.diff(X, axis=1), "xyz"),
        (lambda X: np.concatenate([X, X + 1]), "xyz"),
        (lambda X: np.stack([X[0], X[1]]), "xyz"),
        (lambda X: X[..., ::-1], "zyx"),
        (lambda X: X[:, :, [2, 0]], "zx"),
        (lambda X: X[..., 0], ""),
        (lambda X: X[..., [0, 0, 1]], ""),
        (lambda X: X - X[..., ::-1], ""),
        (lambda X: X.swapaxes(1, 2).copy(), ""),
        (lambda X: X @ np.eye(3)[::-1], ""),
        (lambda X: np.roll(X, 1, axis=2), ""),
        (lambda X: np.cumsum(X, axis=-1), ""),
        (lambda X: np.stack(list(X), axis=2), ""),
    ],
)
def test_names_follow_their_channels_and_end_where_those_mix(change, names):
    changed = change(Dataset(VALUES, channels=NAMES).X)
    np.testing.assert_array_equal(np.asarray(changed), change(VALUES))
    assert getattr(changed, "channels", None) == (list(names) or None)


def test_joining_sets_puts_their_channels_in_one_order():
    data = Dataset(VALUES, channels=NAMES)
    joined = np.concatenate([data.X, data.select("z,x,y").X])
    assert (joined.channels, joined.tolist()) == (NAMES, VALUES.tolist() * 2)
    assert type(joined.max()) is np.float64
