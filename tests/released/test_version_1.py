import numpy as np
import pytest

import released
import woodlot


@pytest.mark.parametrize("name", released.NAMES)
def test_an_image_of_format_version_1_still_gives_its_models_answers(name):
    device, X, expected = woodlot.connect("golden"), released.inputs(name), released.answers(name)
    device.load(released.path(name))
    assert device.image.header.version == 1
    assert device.predict(X).tolist() == expected["labels"]
    np.testing.assert_allclose(device.predict_proba(X), expected["probabilities"], atol=1e-6)


@pytest.mark.parametrize("name", released.NAMES)
def test_the_soc_still_runs_it(name):
    with woodlot.connect("sim") as device:
        device.load(released.path(name))
        assert device.predict(released.inputs(name)).tolist() == released.answers(name)["labels"]


@pytest.mark.parametrize("where", ["golden", "sim"])
def test_a_cascade_of_format_version_1_still_finds_what_opencv_did(where):
    expected = released.answers("cascade")
    with woodlot.connect(where) as device:
        device.load(released.path("cascade"))
        for neighbors, key in (0, "hits"), (3, "boxes"):
            found = device.detect(np.uint8(expected["frame"]), min_neighbors=neighbors)
            assert sorted(found.boxes.tolist()) == expected[key]
