"""Channels are matched by name from ``read`` to ``predict``, with nothing asked of the user."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split

import woodlot
from woodlot.cli import main
from woodlot.features.recordings import column_names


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
    with woodlot.connect("golden") as device:
        device.load(tmp_path / "m.wlot")
        assert list(device.predict(swapped.X)) == list(swapped.y)
        with pytest.raises(woodlot.DataError, match="has no column y"):
            device.predict(woodlot.read(tmp_path / "usual", ignore=["y"]).X)
    assert main(["run", str(tmp_path / "m.wlot"), str(tmp_path / "swapped")]) == 0
    assert capsys.readouterr().out.split() == list(swapped.y)


def test_names_last_only_while_the_channels_cannot_have_moved(tmp_path):
    data = saved(tmp_path, ["x", "y"], ragged=False)
    assert column_names(data.select(["y", "x"]).X) == ["y", "x"]
    X = data.X
    for picked in (X[::2], X[[3, 1]], X[np.arange(12) > 4], [X[0][:5]]):
        assert column_names(picked) == ["x", "y"]
    for changed in (X[..., ::-1], X[:, :, :1], np.flip(X, 2), X.swapaxes(1, 2), X @ np.eye(2)):
        assert column_names(changed) is None
    assert type(X.max()) is np.float64
