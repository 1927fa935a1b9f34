"""Describe XGBoost's models, from their saved form, so that XGBoost itself is not needed."""

import json
import struct
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
import treelite
from numpy.typing import NDArray

from ...errors import ModelError
from ...features.conventions import Conventions, Vocabulary
from . import ubjson
from .categories import lower_sets
from .floats import before
from .source import Source, as_classifier, check_size
from .trees import Trees, gather, treelite_errors

_OBJECTIVES = {
    "identity": "reg:squarederror reg:linear reg:squaredlogerror reg:pseudohubererror "
    "reg:absoluteerror reg:quantileerror binary:logitraw rank:pairwise rank:ndcg rank:map",
    "sigmoid": "binary:logistic reg:logistic",
    "softmax": "multi:softprob multi:softmax",
    "exp": "count:poisson reg:gamma reg:tweedie survival:cox survival:aft",
    "step": "binary:hinge",
}
_LINKS = {name: link for link, names in _OBJECTIVES.items() for name in names.split()}
_CLASSIFYING = ("binary:logistic", "binary:hinge", "multi:softprob", "multi:softmax")
#: XGBoost keeps a base probability this far from zero and one.
_LEAST_PROBABILITY = np.float32(1e-6)
_DAMAGE = (LookupError, ValueError, TypeError, AttributeError, RecursionError, struct.error)


def describe_model(model: Any) -> Source:
    """Describe a ``Booster`` or a scikit-learn wrapper."""
    name = f"XGBoost {type(model).__name__}"
    if not hasattr(model, "get_booster"):
        return describe_saved(bytes(model.save_raw("ubj")), name, ignore_wrapper=True)
    booster = model.get_booster().copy()
    # This is the mark that the wrapper's own save_model leaves.
    kind = "classifier" if hasattr(model, "predict_proba") else "regressor"
    booster.set_attr(scikit_learn=json.dumps({"_estimator_type": kind}))
    source = describe_saved(bytes(booster.save_raw("ubj")), name)
    if model.missing is None or np.isnan(model.missing):
        return source
    value = float(np.float32(model.missing))
    return replace(source, missing=dict.fromkeys(range(source.width), (value, value)))


def describe_saved(raw: bytes, name: str, *, ignore_wrapper: bool = False) -> Source:
    """Describe a model saved as JSON or UBJSON. It predicts as the class that saved it does."""
    try:
        # UBJSON follows a brace with the type of the first key's length.
        is_json = raw[1:2] not in (b"L", b"l", b"I", b"U", b"i")
        document = json.loads(raw) if is_json else ubjson.loads(raw)
        return _describe(document, raw, is_json, name, ignore_wrapper)
    except ModelError:
        raise
    except _DAMAGE as error:
        raise ModelError(f"{name} is damaged, or is not XGBoost's: {error!r}") from error


def _describe(document: Any, raw: bytes, is_json: bool, name: str, ignore_wrapper: bool) -> Source:
    learner = document["learner"]
    booster, objective = learner["gradient_booster"], learner["objective"]["name"]
    if booster["name"] not in ("gbtree", "dart"):
        raise ModelError(f"{name} uses booster={booster['name']!r}, which has no trees")
    if objective not in _LINKS:
        raise ModelError(f"{name} has the unsupported objective {objective!r}")
    forest, sizes = booster.get("gbtree", booster)["model"], learner["learner_model_param"]
    margins = max(int(sizes["num_class"]), int(sizes.get("num_target", 1)), 1)
    attributes = {} if ignore_wrapper else learner.get("attributes", {})
    wrapper = json.loads(attributes.get("scikit_learn", "{}")).get("_estimator_type")
    count = len(forest["trees"])
    if "scikit_learn" in attributes and "best_iteration" in attributes:
        count = _trees_in_rounds(forest, int(attributes["best_iteration"]) + 1, margins)
    check_size(name, trees=count, outputs=margins)
    for tree in forest["trees"]:
        _check_sets(tree, name)

    encodings = forest.get("cats", {}).get("enc", [])
    if len(encodings):
        # treelite refuses a model that names its categories, although its trees are no different.
        del forest["cats"]
        raw, is_json = json.dumps(document, default=np.ndarray.tolist).encode(), True
    load = treelite.frontend.from_xgboost_json if is_json else treelite.frontend.from_xgboost_ubjson
    with treelite_errors(name):
        trees, sets = gather(load(raw), count)

    link = _LINKS[objective]
    source = Source(
        name=name,
        trees=lower_sets(_at_most(trees), sets, _category_limits),
        base=np.broadcast_to(_base(sizes["base_score"], link), margins).astype(np.float64),
        link=link,
        sums_in=np.float32,
        weights_leaves=booster["name"] == "dart",
        width=int(sizes["num_feature"]),
        names=learner.get("feature_names") or None,
        compares_in=np.float32,
        conventions=Conventions(
            absent="missing",
            by_value=False,
            refuses_unseen=True,
            vocabularies=[
                _vocabulary(feature, encoding)
                for feature, encoding in enumerate(encodings)
                if len(encoding["values"])
            ],
        ),
    )
    is_single = link == "softmax" or margins == 1
    if wrapper == "classifier" or (not wrapper and objective in _CLASSIFYING and is_single):
        if not is_single:
            raise ModelError(f"{name} predicts several labels a row; only one is taken")
        return as_classifier(source, np.arange(max(margins, 2)), objective)
    if link in ("softmax", "step"):
        raise ModelError(f"{name} is no classifier, but has the objective {objective!r}")
    return source


def _check_sets(tree: Any, name: str) -> None:
    """treelite reads a split's categories unchecked, even out of its arrays."""
    starts, sizes = tree.get("categories_segments", []), tree.get("categories_sizes", [])
    for start, size in zip(map(int, starts), map(int, sizes), strict=True):
        if not 0 <= start <= start + size <= len(tree["categories"]):
            raise ModelError(f"{name} is damaged: a split's categories are not there")


def _trees_in_rounds(forest: Any, rounds: int, margins: int) -> int:
    if "iteration_indptr" in forest:
        return int(forest["iteration_indptr"][: rounds + 1][-1])
    parallel = int(forest["gbtree_model_param"].get("num_parallel_tree", 1))
    return min(rounds * margins * parallel, len(forest["trees"]))


def _base(text: str, link: str) -> NDArray[np.float32]:
    """The base margins, in XGBoost's own float32 steps. treelite's differ near 0 and 1."""
    scores = np.array(text.strip("[]").split(","), np.float32)
    if link == "sigmoid":
        return -np.log(1 / scores.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY) - 1)
    return np.log(scores) if link == "exp" else scores


def _at_most(trees: Trees) -> Trees:
    """XGBoost goes left below a threshold, which is at most the number before it."""
    # Nothing is below minus infinity: that is every value going left, with the children swapped.
    swap = trees.edges == -np.inf
    return replace(
        trees,
        edges=np.where(swap, np.inf, before(trees.edges, np.float32)),
        children=np.where(swap[:, None], trees.children[:, ::-1], trees.children),
        missing_left=trees.missing_left ^ swap,
    )


def _category_limits(_: NDArray[Any], codes: NDArray[np.int64]) -> tuple[Any, Any]:
    """A fraction is cut off, and no negative number is a category."""
    return before(codes, np.float32), before(codes + 1, np.float32)


def _vocabulary(feature: int, encoding: Any) -> Vocabulary:
    values = np.asarray(encoding["values"])
    if "offsets" not in encoding:
        return Vocabulary(feature=feature, categories=values.tolist())
    # XGBoost counts characters but keeps that many bytes, so text beyond ASCII loses its end.
    text = values.astype(np.uint8).tobytes().decode(errors="ignore")
    extents = list(pairwise(map(int, encoding["offsets"])))
    names = [text[start:end] for start, end in extents if end <= len(text)]
    return Vocabulary(feature=feature, categories=names, unnamed=len(extents) - len(names))
