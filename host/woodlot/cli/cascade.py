"""``woodlot cascade``: train a Haar cascade, for woodlot and for OpenCV."""

import argparse
from pathlib import Path

from woodlot_hw.boards import BOARDS

from .. import compiler
from ..errors import Error
from ..image.capacity import shortfalls
from ..learn.haar import HaarCascade
from .detect import size
from .output import add_json_option, check_outputs, report

_SETTINGS = {
    "n_stages": ("--stages", "the most stages"),
    "min_hit_rate": ("--min-hit-rate", "the share of positives that each stage keeps"),
    "max_false_alarm": ("--max-false-alarm", "the share of negatives that each stage may pass"),
    "final_false_alarm": ("--final-false-alarm", "stop once this share of all windows passes"),
    "max_trees": ("--max-trees", "the most trees in a stage"),
    "max_depth": ("--max-depth", "the depth of a tree"),
    "boost": ("--boost", "gentle or discrete AdaBoost"),
    "n_features": ("--features", "the features that each stage draws"),
    "n_negatives": ("--negatives", "the negatives for each stage"),
    "n_jittered": ("--jittered", "slightly displaced copies to make of each positive"),
    "random_state": ("--seed", "the seed of every draw"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    for name, summary in (
        ("positives", "patches of the object: a folder, a file that lists them, or a .vec file"),
        ("backgrounds", "photographs without it: a folder, or a file that lists them"),
    ):
        parser.add_argument(name, metavar=name.upper(), type=Path, help=summary)
    parser.add_argument(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="M.wlot",
        help="the image to write; M.xml, for OpenCV, is written after every stage and resumed from",
    )
    parser.add_argument(
        "--window", type=size, metavar="WxH", help="default: as the positives, up to about 24x24"
    )
    defaults = HaarCascade().get_params()
    for name, (flag, summary) in _SETTINGS.items():
        parser.add_argument(
            flag,
            dest=name,
            type=type(defaults[name]),
            default=defaults[name],
            metavar="NAME" if name == "boost" else "N",
            help=f"{summary} (default: %(default)s)",
        )
    add_json_option(parser)


def run(arguments: argparse.Namespace) -> None:
    output = arguments.output
    if output.suffix != ".wlot":
        raise Error(f"the image's name must end in .wlot, and {output} does not")
    check_outputs([output], [arguments.positives, arguments.backgrounds])
    xml, settings = output.with_suffix(".xml"), {name: vars(arguments)[name] for name in _SETTINGS}
    model = HaarCascade(window=arguments.window, checkpoint=xml, verbose=True, **settings)
    cascade = model.fit(arguments.positives, arguments.backgrounds).cascade_
    image = compiler.compile(model)
    image.save(output)
    board = BOARDS["nexys4"].with_vision()
    misfits = shortfalls(image, board.config.engine, board.model_bytes)
    figures = {
        "image": str(output),
        "xml": str(xml),
        "window": [cascade.width, cascade.height],
        "stages": len(cascade.stages),
        "trees": image.trees,
        "hit_rate": float(model.predict(arguments.positives).mean()),
        "false_alarm": model.false_alarm_,
        "fits": not misfits,
    }
    lines = {
        "image": f"{output}, and {xml} for OpenCV",
        "window": f"{cascade.width} x {cascade.height}",
        "stages": f"{figures['stages']}, with {image.trees:,} trees",
        "hit rate": f"{figures['hit_rate']:.1%} of the positives that it was trained on",
        "false alarms": f"{100 * model.false_alarm_:.3g}% of the backgrounds' windows",
        "nexys4 --vision": f"does not fit: {'; '.join(misfits)}" if misfits else "fits",
    }
    report(arguments, figures, lines)
