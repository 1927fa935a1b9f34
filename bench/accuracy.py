"""Reproduce the tables of docs/accuracy.md from a folder of .npz data sets."""

import argparse
import resource
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.ensemble import RandomForestClassifier

import woodlot
from woodlot import GestureForest
from woodlot.features.recordings import gather
from woodlot.features.scaling import Scaling
from woodlot.features.views import column_values, prepare
from woodlot.learn import PAPER_RECIPE
from woodlot.learn.columns import channel_merits, offered_columns
from woodlot.learn.folds import every_third_person, take

PEOPLE = ("demo_watch_exercises", "mhomeges_radar", "mgesture_radar")
POSITIONS = ("natops", "libras", "utkinect")
FRAMES = 19


class Split(NamedTuple):
    X: Any
    y: Any
    unseen: Any
    truth: Any


def load(folder: Path, name: str) -> Split:
    """Hold out every third person; failing that the file's test split, or every second row."""
    data = woodlot.read(folder / f"{name}.npz")
    test = np.arange(len(data)) % 2 == 1
    if data.subjects is not None:
        test = every_third_person(data.subjects)
    elif data.split is not None:
        test = data.split == "test"
    return Split(*(take(part, mask) for mask in (~test, test) for part in (data.X, data.y)))


def codes_of(split: Split) -> tuple[Any, Any]:
    scaling = Scaling.fit(gather(split.X), FRAMES)
    return scaling.encode(split.X), scaling.encode(split.unseen)


def default(split: Split, seed: int, **settings: Any) -> float:
    model = GestureForest(random_state=seed, **settings).fit(split.X, split.y)
    return model.score(split.unseen, split.truth)


def unaligned(split: Split, seed: int) -> float:
    return default(split, seed, **PAPER_RECIPE | {"band": 0})


def paper(split: Split, seed: int) -> float:
    merits = channel_merits(codes_of(split)[0], np.unique(split.y, return_inverse=True)[1])
    return default(split, seed, guides=int(merits.argmax()), **PAPER_RECIPE)


def minirocket(split: Split, seed: int) -> float:
    from aeon.classification.convolution_based import MiniRocketClassifier

    known, unseen = codes_of(split)
    centre, deviation = known.mean(axis=(0, 1)), np.maximum(known.std(axis=(0, 1)), 1)
    known, unseen = (((part - centre) / deviation).transpose(0, 2, 1) for part in (known, unseen))
    model = MiniRocketClassifier(n_kernels=5000, random_state=seed).fit(known, split.y)
    return float(model.score(unseen, split.truth))


def in_floats(split: Split, seed: int) -> float:
    """scikit-learn's one-against-the-rest forests, on frames and statistics in float32."""
    return _one_against_the_rest(split, seed, *map(_float_features, (split.X, split.unseen)))


def in_16_bits(split: Split, seed: int) -> float:
    """The same forests, on the integers that the hardware computes without warping."""
    model = GestureForest(1, band=0, augment=0).fit(split.X, split.y)
    columns = offered_columns(FRAMES, model.n_features_in_, 0, relative=False)
    tables = (column_values(prepare(c, model.aligner_), 0, columns).T for c in codes_of(split))
    return _one_against_the_rest(split, seed, *tables)


def _float_features(X: Any) -> Any:
    parts = np.array([np.repeat(x, FRAMES, 0).reshape(FRAMES, len(x), -1).mean(1) for x in X])
    rms = np.sqrt((parts**2).mean(1))
    statistics = [parts.min(1), parts.max(1), parts.std(1), rms, parts.mean(1)]
    return np.hstack([parts.reshape(len(parts), -1), *statistics])


def _one_against_the_rest(split: Split, seed: int, known: Any, unseen: Any) -> float:
    labels, votes = np.unique(split.y), []
    for label in labels:
        forest = RandomForestClassifier(50, max_depth=10, random_state=seed)
        trees = forest.fit(known, split.y == label).estimators_
        votes.append(sum(tree.predict(unseen) for tree in trees))
    return float((labels[np.argmax(votes, axis=0)] == split.truth).mean())


def compare(
    arguments: argparse.Namespace, *methods: Callable[[Split, int], float]
) -> Iterator[list[str]]:
    yield ["percent right", *(method.__name__ for method in methods)]
    for names in [arguments.sets] if arguments.sets else [PEOPLE, POSITIONS]:
        rows, seeds = [], range(arguments.seeds)
        for name in names:
            split = load(arguments.folder, name)
            rows.append([np.mean([method(split, seed) for seed in seeds]) for method in methods])
            yield [name, *(f"{100 * share:.1f}" for share in rows[-1])]
        yield ["mean", *(f"{100 * share:.1f}" for share in np.mean(rows, axis=0))]


def rejection(arguments: argparse.Namespace) -> Iterator[list[str]]:
    yield ["left out", "of it rejected", "of known gestures rejected", "of known gestures right"]
    for name in arguments.sets or ["radar8"]:
        X, y, unseen, truth = load(arguments.folder, name)
        rows = []
        for label in np.unique(y):
            model = GestureForest(reject=True, n_jobs=-1).fit(take(X, y != label), y[y != label])
            answers, known = model.predict(unseen), truth != label
            is_none = answers == model.answers_[-1]
            rows.append([is_none[~known], is_none[known], (answers == truth)[known]])
            yield [str(label), *(f"{100 * part.mean():.1f}" for part in rows[-1])]
        means = np.mean([[part.mean() for part in row] for row in rows], axis=0)
        yield ["mean", *(f"{100 * share:.1f}" for share in means)]


def scale(arguments: argparse.Namespace) -> Iterator[list[str]]:
    yield ["recordings", "seconds", "CPU seconds", "peak MB", "percent right", "decision nodes"]
    X, y, unseen, truth = load(arguments.folder, "radar8")
    GestureForest(1).fit(X[::100], y[::100])  # Compile, off the clock.
    rng = np.random.default_rng(0)
    for times in (1, 10):
        # Noise keeps the copies from being the same recordings again.
        copies = [X + 0.1 * X.std(axis=0) * rng.normal(size=X.shape) for _ in range(times - 1)]
        more = np.concatenate([X, *copies], dtype=np.float32)
        del copies
        start, cpu = time.perf_counter(), time.process_time()
        model = GestureForest(n_jobs=2).fit(more, np.tile(y, times))
        yield [
            f"{len(more):,}",
            f"{time.perf_counter() - start:.1f}",
            f"{time.process_time() - cpu:.1f}",
            f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10:,}",
            f"{100 * model.score(unseen, truth):.1f}",
            f"{woodlot.compile(model).decision_nodes:,}",
        ]


TABLES: dict[str, Callable[[argparse.Namespace], Iterator[list[str]]]] = {
    "recipes": lambda arguments: compare(arguments, unaligned, paper, default),
    "default": lambda arguments: compare(arguments, default),
    "minirocket": lambda arguments: compare(arguments, minirocket),
    "bits": lambda arguments: compare(arguments, in_floats, in_16_bits),
    "rejection": rejection,
    "scale": scale,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", choices=TABLES, help="minirocket needs aeon installed")
    parser.add_argument("--sets", nargs="+", metavar="NAME", help="files, without .npz")
    parser.add_argument("--seeds", type=int, default=1, help="average over so many")
    arguments = parser.parse_args()
    for row in TABLES[arguments.table](arguments):
        print("|", " | ".join(row), "|", flush=True)


if __name__ == "__main__":
    main()
