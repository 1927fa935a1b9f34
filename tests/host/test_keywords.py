"""A slip in a call is a ``woodlot.Error``, and never goes unnoticed."""

import pytest
import released

import woodlot


def loaded():
    device = woodlot.connect("golden")
    device.load(released.path("imported"))
    return device


SLIPS = {
    "compile has no option 'pickle'.*allow_pickle": lambda: woodlot.compile("m.xml", pickle=True),
    "no option 'trace': there are none": lambda: woodlot.connect("golden", trace="out.fst"),
    "no option 'traces'.* trace,": lambda: woodlot.connect("sim", traces="out.fst"),
    "no option 'baudrate'.* baud": lambda: woodlot.connect("loop://", baudrate=9600),
    "no option 'place'.* placement": lambda: loaded().load("m.wlot", place="flash"),
    "no option 'order'.* schedule": lambda: loaded().run([], order="all"),
    "connect takes .* not 3": lambda: woodlot.connect(3),
    "call Image.load": lambda: woodlot.Image("m.wlot"),
}


@pytest.mark.parametrize("message", SLIPS)
def test_a_slip_is_named_with_its_remedy(message):
    with pytest.raises(woodlot.Error, match=message):
        SLIPS[message]()
