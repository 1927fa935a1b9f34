"""``woodlot train``: train a gesture recogniser or another model, judge it and compile it."""

import argparse
import sys
from pathlib import Path
from typing import Any

import numpy as np

from woodlot_hw.boards import BOARDS

from ..compiler.budget import fit_within
from ..compiler.gestures import compile_gestures
from ..data import Dataset
from ..data.dataset import listing, match
from ..device.estimate import estimate
from ..errors import DataError, Error
from ..files import write_whole
from ..image import Image
from ..learn import PAPER_RECIPE, GestureForest
from ..learn.evaluation import Evaluation, evaluate, plan_evaluation
from ..learn.folds import take
from ..report import render_report
from ..stream import Sensor, with_listening
from ..stream.section import section_bytes
from .kinds import add_kind_options, train_kind
from .listening import add_listening_options, listening_for
from .output import add_json_option, cycles_and_time, report
from .reading import add_data_options, read_data

#: Per option, the parameter of ``GestureForest`` that it sets, and its help.
_SETTINGS = {
    "--trees": ("n_estimators", "trees for each gesture"),
    "--depth": ("max_depth", "the greatest depth of a tree"),
    "--frames": ("n_frames", "frames that a recording is averaged into"),
    "--seed": ("random_state", "the seed"),
}
_BOARD = "nexys4"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("-o", "--output", metavar="M.wlot", type=Path, required=True)
    parser.add_argument(
        "--report", metavar="OUT.html", type=Path, help="also write a page about it"
    )
    parser.add_argument(
        "--leave-one-person-out", action="store_true", help="judge it on each person in turn"
    )
    parser.add_argument("--no-evaluation", action="store_true", help="only train and compile")
    add_json_option(parser)
    group, defaults = parser.add_argument_group("the model"), GestureForest().get_params()
    for flag, (name, summary) in _SETTINGS.items():
        text = f"{summary} (default for gestures: {defaults[name]})"
        group.add_argument(flag, dest=name, metavar="N", type=int, help=text)
    group.add_argument("--guides", metavar="A,B,...", help="align on these channels alone")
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
    add_kind_options(parser)
    add_listening_options(
        parser,
        [sensor.name.lower() for sensor in Sensor],
        "what a board that holds the model listens to (default: what `record` used, or none)",
    )
    add_data_options(parser)


def run(arguments: argparse.Namespace) -> None:
    _check_outputs(arguments)
    if arguments.kind != "gestures" or arguments.settings:
        if arguments.sensor:
            raise Error("only a gesture model can listen to a sensor: leave out --sensor")
        return train_kind(arguments)
    data = read_data(arguments, "recordings")
    for note in data.notes:
        print(note, file=sys.stderr)
    if data.y is None:
        raise DataError(
            "the recordings have no labels: give a folder or a file for each of two or more "
            "gestures, or name the labels' column with --label"
        )
    plan = plan_evaluation(
        data.y,
        data.subjects,
        data.split,
        leave_one_person_out=arguments.leave_one_person_out,
        skip=arguments.no_evaluation,
    )
    X, y, people = (take(part, plan.training) for part in (data.X, data.y, data.subjects))
    model, listening = _model(arguments, data), listening_for(arguments, data)
    if arguments.max_bytes is None:
        image = compile_gestures(model.fit(X, y, people))
    else:
        kept = section_bytes(len(set(y)) + bool(model.reject)) if listening else 0
        model, image = fit_within(model, arguments.max_bytes - kept, X, y, people)
    if listening:
        image = with_listening(image, listening)
    image.save(arguments.output)
    evaluation = evaluate(model, plan, data.X, data.y, data.subjects)
    if arguments.report:
        page = render_report(arguments.output.name, model, image, evaluation, X, y, data.notes)
        write_whole(arguments.report, page)
    figures = _figures(model, image, evaluation) | {"notes": data.notes}
    figures["listens_to"] = listening and str(listening)
    report(arguments, figures, _lines(arguments, figures, evaluation))


def _check_outputs(arguments: argparse.Namespace) -> None:
    """Refuse, before the long work, a file that cannot or must not be written."""
    taken = {Path(path).resolve() for path in arguments.data}
    for path in filter(None, (arguments.output, arguments.report)):
        if path.resolve() in taken:
            raise Error(f"cannot write {path}: this command already reads or writes it")
        if path.is_dir():
            raise Error(f"cannot write {path}: it is a folder")
        if not path.parent.is_dir():
            raise Error(f"cannot write {path}: there is no folder {path.parent}")
        taken.add(path.resolve())


def _model(arguments: argparse.Namespace, data: Dataset) -> GestureForest:
    given = {name: getattr(arguments, name) for name, _ in _SETTINGS.values()}
    settings = {name: value for name, value in given.items() if value is not None}
    if arguments.guides:
        settings["guides"] = [_channel(word.strip(), data) for word in arguments.guides.split(",")]
    elif arguments.paper:
        raise Error("the paper's recipe aligns on one channel: name it with --guides")
    if arguments.none_label is not None and not (arguments.reject or arguments.reject_share):
        raise Error("--none-label names the answer that --reject gives: add --reject")
    return GestureForest(
        **settings,
        **(PAPER_RECIPE if arguments.paper else {}),
        reject=arguments.reject if arguments.reject_share is None else arguments.reject_share,
        none_label=_none_label(arguments.none_label, data),
        channel_names=data.channels,
        n_jobs=arguments.jobs,
        verbose=True,
    )


def _none_label(word: str | None, data: Dataset) -> str | int | None:
    is_number = word and word.removeprefix("-").isdecimal() and np.asarray(data.y).dtype.kind != "U"
    return int(word) if word and is_number else word


def _channel(word: str, data: Dataset) -> int:
    names = data.channels or []
    return int(word) if word.isdecimal() and word not in names else match([word], names)[0]


def _figures(model: GestureForest, image: Image, evaluation: Evaluation) -> dict[str, Any]:
    names = model.channel_names_ or range(model.n_features_in_)
    return {
        "accuracy": evaluation.accuracy,
        "evaluation": evaluation.plan.method,
        "caveats": evaluation.plan.caveats,
        "trained_on": int(evaluation.plan.training.sum()),
        "tested_on": evaluation.tested,
        "labels": evaluation.labels,
        "confusion": evaluation.confusion.tolist(),
        "accuracy_per_person": {str(who): share for who, share in evaluation.by_person.items()},
        "channels": [names[source] for source in model.scaling_.sources],
        "channels_without_room": np.delete(np.array(names), model.scaling_.sources).tolist(),
        "bytes": len(bytes(image)),
        "trees": image.trees,
        "decision_nodes": image.decision_nodes,
        "estimated_cycles": estimate(image, BOARDS[_BOARD].config.engine).expected,
    }


def _lines(
    arguments: argparse.Namespace, figures: dict[str, Any], evaluation: Evaluation
) -> dict[str, str]:
    lines = {
        "trained on": f"{figures['trained_on']:,} recordings",
        "labels": listing(figures["labels"]),
        "channels": listing(figures["channels"]),
    }
    if left := figures["channels_without_room"]:
        lines["no room for"] = f"{len(left)} channels that tell least: {listing(left)}"
    plan = evaluation.plan
    lines["accuracy"] = f"not measured: {plan.description}"
    if evaluation.tested:
        lines["accuracy"] = f"{evaluation.accuracy:.1%} on {plan.description}"
    if shares := evaluation.by_person:
        worst, best = min(shares, key=shares.__getitem__), max(shares, key=shares.__getitem__)
        lines["per person"] = f"from {shares[worst]:.1%} ({worst}) to {shares[best]:.1%} ({best})"
    if plan.caveats:
        lines["note"] = "; ".join(plan.caveats)
    lines["image"] = (
        f"{arguments.output}: {figures['bytes']:,} bytes, {figures['trees']:,} trees, "
        f"{figures['decision_nodes']:,} decision nodes"
    )
    latency = cycles_and_time(figures["estimated_cycles"], BOARDS[_BOARD].config.clock_hz)
    lines["latency"] = f"{latency} on the {_BOARD}, estimated"
    if figures["listens_to"]:
        lines["listens to"] = figures["listens_to"]
    if arguments.report:
        lines["report"] = str(arguments.report)
    return lines
