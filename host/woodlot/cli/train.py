"""``woodlot train``: train a gesture recogniser or another model, judge it and compile it."""

import argparse
from pathlib import Path

from woodlot_hw.format.stream import Sensor

from ..errors import Error
from .listening import add_listening_options
from .output import add_json_option, check_outputs
from .reading import add_data_options

#: Per option, the parameter of ``GestureForest`` that it sets, and its help.
_SETTINGS = {
    "--trees": ("n_estimators", "trees for each gesture (default: 50)"),
    "--depth": ("max_depth", "the greatest depth of a tree (default: 10)"),
    "--frames": ("n_frames", "frames that a recording is averaged into (default: 19)"),
    "--seed": ("random_state", "the seed (default: 0)"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        metavar="M.wlot",
        type=Path,
        required=True,
        help="where to write the image",
    )
    parser.add_argument(
        "--report", metavar="OUT.html", type=Path, help="also write a page about it"
    )
    parser.add_argument(
        "--leave-one-person-out", action="store_true", help="judge it on each person in turn"
    )
    parser.add_argument("--no-evaluation", action="store_true", help="only train and compile")
    add_json_option(parser)
    group = parser.add_argument_group("the model", "The defaults are those for gestures.")
    for flag, (name, summary) in _SETTINGS.items():
        group.add_argument(flag, dest=name, metavar="N", type=int, help=summary)
    group.add_argument(
        "--guides", metavar="A,B,...", help="align on these channels: names, or numbers from 0"
    )
    group.add_argument("--paper", action="store_true", help="use the paper's recipe with --guides")
    group.add_argument("--reject", action="store_true", help="answer 'none' to other movements")
    group.add_argument(
        "--reject-share",
        metavar="SHARE",
        type=float,
        help="the same, letting this share of real gestures be rejected, such as 0.02",
    )
    group.add_argument("--none-label", metavar="LABEL", help="what to answer in place of 'none'")
    group.add_argument("--max-bytes", metavar="N", type=int, help="keep the image this small")
    group.add_argument("--jobs", metavar="N", type=int, default=-1, help="cores (default: all)")
    group = parser.add_argument_group("other kinds of model")
    group.add_argument(
        "--kind",
        choices=["gestures", "path-node", "deep-forest", "pose-svm"],
        default="gestures",
        help="the estimator (default: gestures)",
    )
    group.add_argument(
        "--set",
        dest="settings",
        metavar="NAME=VALUE",
        action="append",
        default=[],
        help="a parameter of that kind's estimator, such as k=3 or input_shape=8,8",
    )
    add_listening_options(
        parser,
        [sensor.name.lower() for sensor in Sensor],
        "what a board that holds the model listens to (default: what `record` used, or none)",
    )
    add_data_options(parser)


def run(arguments: argparse.Namespace) -> None:
    check_outputs([arguments.output, arguments.report], arguments.data)
    # scikit-learn takes a second to import, for which --help and a refusal should not wait.
    if arguments.kind == "gestures":
        if arguments.settings:
            raise Error("--set needs --kind; gestures have an option for each setting")
        from .train_gestures import train_gestures

        train_gestures(arguments)
    else:
        if arguments.sensor:
            raise Error("only a gesture model can listen to a sensor: leave out --sensor")
        from .kinds import train_kind

        train_kind(arguments)
