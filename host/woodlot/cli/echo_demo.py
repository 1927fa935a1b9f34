"""``woodlot demo --sensor ultrasound``: from simulated echoes to labels on the display."""

import argparse
from contextlib import closing

from woodlot_hw.progress import progress

from ..demo.echo_recogniser import TESTERS, TRAINERS, score_on_unseen_people, train_on_echoes
from ..demo.streams import simulated_echoes
from ..echoes import GESTURES
from ..stream import Gesture
from ..stream.unattended import board_holding, is_as_golden, look_on
from .output import cycles_and_time, report

_AT_THE_PINS = GESTURES[::2]


def run_echo_demo(arguments: argparse.Namespace) -> int:
    """Returns whether the SoC and the golden model disagreed."""
    image = train_on_echoes()
    unseen, labels = score_on_unseen_people(image), image.about["labels"]
    samples, stream = simulated_echoes(TESTERS[0], _AT_THE_PINS, seed=1)
    with closing(board_holding(image)) as board, progress("Playing echoes into the simulated SoC"):
        board.sensors.play_echoes(samples)
        shown = list(look_on(board))
    agrees = is_as_golden(shown, image, stream.frames)
    named = [labels[each.event.output] for each in shown if isinstance(each.event, Gesture)]
    delay = max((each.delay for each in shown), default=0)
    figures = {
        "simulated_accuracy": unseen.right / unseen.done,
        **unseen._asdict(),
        "performed_at_the_pins": _AT_THE_PINS,
        "shown": named,
        "agrees_with_golden": agrees,
        "worst_cycles_to_label": delay,
    }
    lines = {
        "data": f"simulated echoes of {len(GESTURES)} gestures; trained on {len(TRAINERS)} "
        f"simulated people, tested on {len(TESTERS)} others",
        "model": f"{image.trees} trees, {len(bytes(image)):,} bytes of flash",
        "accuracy": f"{figures['simulated_accuracy']:.1%} of {unseen.done} gestures in continuous "
        "streams, on the golden model; it says nothing of real hands",
        "at the pins": f"{', '.join(_AT_THE_PINS)}, with nothing sent on the UART",
        "displayed": ", ".join(named),
        "agreement": "the golden model's very frames and labels" if agrees else "NONE",
        "latency": f"at most {cycles_and_time(delay)} from the last ADC sample to the LEDs",
        "measured on": "the Nexys4's SoC at 100 MHz, simulated, booting from flash",
    }
    report(arguments, figures, lines)
    return int(not agrees)
