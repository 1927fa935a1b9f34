"""Describe LightGBM's models, from their saved text, so that LightGBM itself is not needed."""

import json
import re
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import treelite
from numpy.typing import NDArray

from ...errors import ModelError
from ...features.conventions import Conventions, Vocabulary
from .categories import lower_sets
from .floats import before
from .source import Source, as_classifier, check_size
from .trees import CategorySets, Trees, gather, treelite_errors

_OBJECTIVES = {
    "identity": "regression regression_l1 huber fair quantile mape lambdarank rank_xendcg custom",
    "sigmoid": "binary multiclassova cross_entropy",
    "softmax": "multiclass",
    "exp": "poisson gamma tweedie",
    "softplus": "cross_entropy_lambda",
}
_LINKS = {name: link for link, names in _OBJECTIVES.items() for name in names.split()}
_CLASSIFYING = ("binary", "multiclass", "multiclassova")
#: LightGBM's ``kZeroThreshold``: a value no larger than this is read as zero.
_ZERO = float(np.float32(1e-35))
#: The fields of a split's ``decision_type``.
_IS_CATEGORICAL, _MISSING_TYPE, _ZERO_IS_MISSING, _NAN_IS_MISSING = 0b0001, 0b1100, 0b0100, 0b1000


def describe_model(model: Any) -> Source:
    """Describe a ``Booster`` or a scikit-learn wrapper, up to its best iteration."""
    name = f"LightGBM {type(model).__name__}"
    if not hasattr(model, "booster_"):
        return describe_saved(model.model_to_string(), name)
    if model.get_params().get("pred_early_stop"):
        raise ModelError(f"{name} has pred_early_stop set, which makes its predictions approximate")
    source, objective = _describe(model.booster_.model_to_string(), name)
    source = replace(source, conventions=replace(source.conventions, widens_objects=True))
    if not hasattr(model, "classes_"):
        return source
    if objective == "custom":
        raise ModelError(f"{name} has a custom objective, with which it predicts no labels")
    return as_classifier(source, model.classes_, objective)


def describe_saved(text: str, name: str) -> Source:
    """Describe a model saved as text. That holds no labels, so a classifier's count from zero."""
    try:
        source, objective = _describe(text.replace("\r\n", "\n"), name)
    except ModelError:
        raise
    except (LookupError, ValueError, TypeError) as error:
        raise ModelError(f"{name} is damaged: {error!r}") from error
    if objective in _CLASSIFYING:
        return as_classifier(source, np.arange(max(len(source.base), 2)), objective)
    return source


def _describe(text: str, name: str) -> tuple[Source, str]:
    # Only the body is searched: a feature's name, found before and after it, can be any word.
    front, is_whole, tail = text.partition("\nend of trees")
    if not is_whole:
        raise ModelError(f"{name} is cut short")
    head, *blocks = front.split("\nTree=")
    header, body = _fields(head), front.removeprefix(head)
    if "\nis_linear=1" in body:
        raise ModelError(f"{name} has linear_tree set; only leaves that are constants are taken")
    objective, *options = header.get("objective", "custom").split()
    if objective not in _LINKS:
        raise ModelError(f"{name} has the unsupported objective {objective!r}")
    margins, count = int(header["num_tree_per_iteration"]), len(blocks)
    width = int(header["max_feature_idx"]) + 1
    check_size(name, trees=count, outputs=margins)

    for block in blocks:
        _check_tree(_fields(block), name)
    body, zero_is_missing = _show_zero_as_nan(body, name)
    trees, sets = _read_trees(body, name, width=width, margins=margins)
    slope = float(dict(option.partition(":")[::2] for option in options).get("sigmoid", 1))
    rounds = count // margins if "average_output" in header else 1
    # Every value that is read as zero must go the way that zero goes.
    edges = np.where(trees.edges < 0, before(-_ZERO, np.float64), _ZERO)
    edges = np.where(np.abs(trees.edges) <= _ZERO, edges, trees.edges)
    trees = replace(trees, edges=edges, leaves=trees.leaves * slope / rounds)
    names = header["feature_names"].split(" ")
    source = Source(
        name=name,
        trees=lower_sets(trees, sets, _category_limits),
        base=np.zeros(margins),
        link="signed_square" if "sqrt" in options else _LINKS[objective],
        width=width,
        names=None if names == [f"Column_{n}" for n in range(len(names))] else names,
        compares_in=np.float64,
        missing=dict.fromkeys(zero_is_missing, (-_ZERO, _ZERO)),
        conventions=Conventions(
            rounds_integers=True,
            by_value=False,
            in_order=True,
            vocabularies=_vocabularies(tail, header),
        ),
    )
    return source, objective


def _read_trees(body: str, name: str, *, width: int, margins: int) -> tuple[Trees, CategorySets]:
    """treelite is shown a plain objective, so that it takes any other and adds nothing."""
    objective = f"multiclass num_class:{margins}" if margins > 1 else "regression"
    head = f"tree\nobjective={objective}\nnum_class={margins}\nmax_feature_idx={width - 1}"
    with TemporaryDirectory() as folder, treelite_errors(name):
        path = Path(folder, "model.txt")
        path.write_bytes((head + body).encode())
        return gather(treelite.frontend.load_lightgbm_model(path))


def _fields(block: str) -> dict[str, str]:
    return dict(line.partition("=")[::2] for line in block.split("\n"))


def _check_tree(tree: dict[str, str], name: str) -> None:
    """treelite follows children and category sets unchecked, round a loop or out of its arrays."""
    children = sorted(map(int, f"{tree['left_child']} {tree['right_child']}".split()))
    splits = len(children) // 2
    # Splits count up from the root, 0, and leaves count down from -1.
    if children and children != [*range(-splits - 1, 0), *range(1, splits)]:
        raise ModelError(f"{name} is damaged: a tree's children do not form a tree")
    # The threshold of a categorical split is the number of its set.
    tests = zip(tree["decision_type"].split(), tree["threshold"].split(), strict=True)
    sets = {float(threshold) for kind, threshold in tests if int(kind) & _IS_CATEGORICAL}
    ends = [int(end) for end in tree.get("cat_boundaries", "0").split()]
    if not sets <= set(range(int(tree["num_cat"]))) or ends != sorted(map(abs, ends)):
        raise ModelError(f"{name} is damaged: a split's categories are not there")


def _show_zero_as_nan(text: str, name: str) -> tuple[str, list[int]]:
    """The text with splits that take zero for missing taking NaN instead, and their features.

    treelite drops the side that such a split sends missing values to; this way it keeps it.
    """
    kinds, features = (
        np.array(" ".join(re.findall(rf"\n{key}=(.*)", text)).split(), np.int64)
        for key in ("decision_type", "split_feature")
    )
    kinds &= _IS_CATEGORICAL | _MISSING_TYPE
    zero_is_missing = np.unique(features[kinds == _ZERO_IS_MISSING])
    if not len(zero_is_missing):
        return text, []
    if np.isin(features[(kinds != _ZERO_IS_MISSING) & (kinds != 0)], zero_is_missing).any():
        raise ModelError(f"{name} was trained partly with zero_as_missing and partly without")

    def retype(line: re.Match[str]) -> str:
        own = np.array(line[0].split(), np.int64)
        own[own & (_IS_CATEGORICAL | _MISSING_TYPE) == _ZERO_IS_MISSING] ^= _MISSING_TYPE
        return " ".join(map(str, own))

    return re.sub(r"(?<=\ndecision_type=).*", retype, text), zero_is_missing.tolist()


def _category_limits(_: NDArray[Any], codes: NDArray[np.int64]) -> tuple[Any, Any]:
    """A fraction is cut off towards zero, so category 0 reaches down to just above -1."""
    return np.where(codes == 0, -1, before(codes, np.float64)), before(codes + 1, np.float64)


def _vocabularies(tail: str, header: dict[str, str]) -> list[Vocabulary]:
    """The categories of a data frame's columns. LightGBM notes their order, not their places."""
    _, found, listed = tail.rpartition("\npandas_categorical:")
    lists = (json.loads(listed) if found else None) or []
    # A feature's summary is "[least:greatest]", "none", or its category codes.
    summaries = header["feature_infos"].split()
    features: list[Any] = [n for n, summary in enumerate(summaries) if summary[0] not in "[n"]
    if len(features) != len(lists):
        features = [None] * len(lists)
    return [
        Vocabulary(feature=feature, categories=categories)
        for feature, categories in zip(features, lists, strict=True)
    ]
