"""Judge a recogniser on recordings that it has not seen, and say how far that can be trusted."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from woodlot_hw.progress import progress

from ..errors import DataError
from ..features.recordings import gather
from .folds import Mask, folds_apart, folds_by_class, folds_by_person, known_people, take
from .gestures import GestureForest
from .repeats import Repeats, find_repeats


@dataclass(frozen=True, eq=False, kw_only=True)
class Plan:
    """How a model is to be judged."""

    #: "unseen people", "leave one person out", "test split", "cross-validation" or "none".
    method: str
    #: What the accuracy is measured on, in words that follow it.
    description: str
    #: The recordings that the final model trains on: all but a test split.
    training: Mask
    #: Each fold is held out from one model, which trains on the rest of ``training``.
    folds: list[Mask]
    #: Why the figure may mislead.
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation:
    """What models answered for recordings that they had not seen."""

    #: The plan as it was carried out.
    plan: Plan
    #: The model's labels, then any that occur only in the test split.
    labels: list[Any]
    #: How often the label of a row was answered with that of a column.
    confusion: NDArray[np.int64]
    #: Per person, the share answered rightly.
    by_person: dict[Any, float]

    @property
    def tested(self) -> int:
        """The number of recordings judged."""
        return int(self.confusion.sum())

    @property
    def accuracy(self) -> float | None:
        """The share answered rightly, or None if nothing could be held out."""
        return int(self.confusion.trace()) / self.tested if self.tested else None


def plan_evaluation(
    y: NDArray[Any],
    subjects: NDArray[Any] | None = None,
    split: NDArray[np.str_] | None = None,
    *,
    leave_one_person_out: bool = False,
    skip: bool = False,
) -> Plan:
    """The most honest test that the data allows: unseen people, a test split, or mixed folds."""
    training = np.ones(len(y), np.bool_) if split is None else split != "test"
    if not training.any():
        raise DataError("every recording is marked as a test, so there is nothing to train on")
    if skip:
        return Plan(method="none", description="not asked for", training=training, folds=[])
    return _choose(y, subjects, training, leave_one_person_out)


def evaluate(
    model: GestureForest, plan: Plan, X: Any, y: NDArray[Any], subjects: NDArray[Any] | None = None
) -> Evaluation:
    """Carry out a plan with the settings of ``model``, which is fitted on ``plan.training``.

    No model is tested on a recording that copies or overlaps one that it trained on.
    """
    tests: list[tuple[Mask, Mask]] = []
    if plan.folds:
        plan, tests = _kept_apart(plan, y, find_repeats(gather(X, names=model.channel_names_)))
    labels = list(dict.fromkeys([*model.answers_.tolist(), *np.unique(y).tolist()]))
    places = {label: place for place, label in enumerate(labels)}
    truths = np.array([places[label] for label in y.tolist()])
    answers = np.full(len(y), -1)
    jobs = (delayed(_answer)(model, plan, *test, X, y, subjects) for test in tests)
    with progress("evaluating", len(plan.folds)) as advance:
        results = Parallel(model.n_jobs, prefer="threads", return_as="generator")(jobs)
        for fold, predictions in zip(plan.folds, results, strict=True):
            answers[fold] = [places[label] for label in predictions.tolist()]
            advance(1)
    tested = answers >= 0
    confusion = np.zeros((len(labels), len(labels)), np.int64)
    np.add.at(confusion, (truths[tested], answers[tested]), 1)
    by_person = {
        person: float((answers == truths)[tested & (subjects == person)].mean())
        for person in known_people(subjects, tested)
    }
    return Evaluation(plan=plan, labels=labels, confusion=confusion, by_person=by_person)


def _kept_apart(
    plan: Plan, y: NDArray[Any], repeats: Repeats
) -> tuple[Plan, list[tuple[Mask, Mask]]]:
    """The plan as the repeats allow it; and what each model trains on, with its fold."""
    folds, caveats = plan.folds, list(plan.caveats)
    if plan.method == "cross-validation":
        folds = folds_by_class(y, originals=repeats.originals)
    tests = folds_apart(y, folds, plan.training, repeats)
    if not tests:
        description = "the recordings copy or overlap one another too much to hold any out"
        return replace(plan, method="none", description=description, folds=[]), []
    if copies := np.count_nonzero(repeats.originals != np.arange(len(y))):
        caveats.append(f"{copies:,} recordings are copies, and no model was tested on what it knew")
    elif any((plan.training & ~fold & ~rest).any() for rest, fold in tests):
        caveats.append("recordings overlap, and no model trained on those that overlap its test")
    if unseen := {str(label) for rest, fold in tests for label in set(y[fold]) - set(y[rest])}:
        names = ", ".join(sorted(unseen))
        caveats.append(f"some recordings of {names} count as wrong: none was left to train on")
    if len(tests) < len(folds):
        caveats.append(f"only {len(tests)} of the {len(folds)} folds left enough to train on")
    return replace(plan, folds=[fold for _, fold in tests], caveats=tuple(caveats)), tests


def _answer(
    model: GestureForest, plan: Plan, rest: Mask, fold: Mask, X: Any, y: Any, subjects: Any
) -> NDArray[Any]:
    if (rest != plan.training).any():
        model = GestureForest(**model.get_params()).set_params(n_jobs=None, verbose=False)
        model.fit(take(X, rest), y[rest], take(subjects, rest))
    return model.predict(take(X, fold))


def _choose(y: NDArray[Any], subjects: Any, training: Mask, one_by_one: bool) -> Plan:
    people, testers = known_people(subjects), known_people(subjects, ~training)
    strangers = np.isin(subjects, list(set(testers) - set(known_people(subjects, training))))
    if not one_by_one and testers and strangers[~training].all():
        description = f"the test split, by {len(testers)} people not trained on"
        return Plan(
            method="unseen people", description=description, training=training, folds=[~training]
        )
    if folds := folds_by_person(y, subjects, training, one_by_one):
        turn = "one" if len(folds) == len(people) else "a third"
        return Plan(
            method="leave one person out" if one_by_one else "unseen people",
            description=f"unseen people ({len(people)}, held out {turn} at a time)",
            training=training,
            folds=folds,
        )
    if not people:
        reason = "the data does not say who is who"
    elif len(people) == 1:
        reason = "all recordings are by one person"
    else:
        reason = "holding people out leaves too few gestures to train on"
    if one_by_one:
        raise DataError(f"cannot leave one person out: {reason}")
    caveats = (f"accuracy on unseen people is unknown, and may be much lower: {reason}",)
    if not training.all():
        method, description, folds = "test split", "the test split", [~training]
    elif folds := folds_by_class(y):
        method, description = "cross-validation", f"{len(folds)}-fold cross-validation"
    else:
        method, description = "none", "too few recordings to hold any out"
    return Plan(
        method=method, description=description, training=training, folds=folds, caveats=caveats
    )
