"""A right checksum over nonsense gives answers or an ``Error``: no traceback, no stray index."""

import json

import pytest
import released
from campaigns.images import campaign
from campaigns.mutations import sealed, with_section

import woodlot
from woodlot_hw.format.image import Needs, Section


def test_mutated_images_of_every_kind_are_run_or_refused():
    outcomes = campaign(1000)
    assert sum(name.endswith(" ran") for name in outcomes) == 7
    assert outcomes["ImageError"] > 100


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"features": ["height"]}, "names 1 of 3 features"),
        ({"link": "probit"}, "a link that this woodlot does not know"),
        ({"label_type": "<U1"}, "'label_type' in its description"),
        ({"scales": [1, 0, 1]}, "'scales' in its description"),
        ({"profile": {"flash": []}}, "'profile' in its description"),
    ],
)
def test_a_description_that_does_not_suit_its_model_is_refused(change, message):
    image = woodlot.Image.load(released.path("imported"))
    raw = with_section(bytes(image), Section.ABOUT, json.dumps(image.about | change).encode())
    with pytest.raises(woodlot.ImageError, match=message), woodlot.connect("golden") as device:
        device.load(woodlot.Image(sealed(raw)))
        device.predict(released.inputs("imported"))


def test_an_image_cannot_pass_as_a_cascade_on_an_aligners_tables():
    raw = bytearray(released.path("gestures").read_bytes())
    raw[14] |= Needs.HAAR
    with pytest.raises(woodlot.ImageError, match="needs are misstated"):
        woodlot.Image(sealed(bytes(raw)))
