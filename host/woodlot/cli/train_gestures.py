"""``woodlot train``, for gestures: train, judge and compile a ``GestureForest``."""

import argparse
from typing import Any

import numpy as np

from ..compiler.budget import fit_within
from ..compiler.gestures import compile_gestures
from ..data import Dataset
from ..data.plain_tables import refuse_plain_table
from ..errors import DataError, Error
from ..files import write_whole
from ..image import Image
from ..learn import PAPER_RECIPE, GestureForest
from ..learn.evaluation import Evaluation, evaluate, plan_evaluation
from ..learn.folds import take
from ..names import listing, match
from ..stream import with_listening
from ..stream.section import section_bytes
from .listening import listening_for
from .output import report
from .reading import read_data
from .trained import image_figures, image_lines


def train_gestures(arguments: argparse.Namespace) -> None:
    """Train on all recordings that are not marked as a test, and write the image."""
    data = read_data(arguments, "recordings")
    if data.y is None:
        raise DataError(
            "the recordings have no labels: give a folder or a file for each of two or more "
            "gestures, or name the labels' column with --label"
        )
    refuse_plain_table(data)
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
        from ..report import render_report  # Only this needs Jinja.

        page = render_report(arguments.output.name, model, image, evaluation, X, y, data.notes)
        write_whole(arguments.report, page)
    figures = _figures(model, image, evaluation) | {"notes": data.notes}
    figures["listens_to"] = listening and str(listening)
    report(arguments, figures, _lines(arguments, figures, evaluation))


def _model(arguments: argparse.Namespace, data: Dataset) -> GestureForest:
    names = "n_estimators", "max_depth", "n_frames", "random_state"
    given = {name: getattr(arguments, name) for name in names}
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
    labels_are_numbers = np.asarray(data.y).dtype.kind != "U"
    if word and labels_are_numbers and word.removeprefix("-").isdecimal():
        return int(word)
    return word


def _channel(word: str, data: Dataset) -> int:
    if word.isdecimal() and word not in (data.channels or []):
        return int(word)
    if data.channels is None:
        raise DataError(f"the channels have no names: give --guides a number from 0, not {word!r}")
    return match([word], data.channels)[0]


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
        **image_figures(image),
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
        ranked = sorted(shares, key=shares.__getitem__)
        worst, best = ranked[0], ranked[-1]
        lines["per person"] = f"from {shares[worst]:.1%} ({worst}) to {shares[best]:.1%} ({best})"
    if plan.caveats:
        lines["note"] = "; ".join(plan.caveats)
    lines |= image_lines(arguments.output, figures)
    if figures["listens_to"]:
        lines["listens to"] = figures["listens_to"]
    if arguments.report:
        lines["report"] = str(arguments.report)
    return lines
