"""Seeded random forests, and their scores by the plainest walk there is."""

import numpy as np

from woodlot.compiler.forest import NO_CHILD, Forest
from woodlot.compiler.packer import pack
from woodlot_hw.format.nodes import MISSING, PlainColumn
from woodlot_hw.format.records import join, pick

STYLES = ("hard", "soft", "boosted")
#: Few distinct codes, so that values often equal thresholds; both ends are among them.
CODES = np.array([0, 1, 2, 999, 1000, 32767, 32768, 65533, 65534])


def random_forest(
    seed, *, style="hard", outputs=3, trees=12, depth=5, inputs=6, stop=0.2, columns=None
):
    """A forest with ties, one-leaf trees, extreme thresholds and children that splits share.

    ``hard``: votes of 0 or 1 for the tree's own class. ``soft``: trees vote for any class, mostly
    with pure leaves. ``boosted``: values of any size, with biases and uneven groups.
    """
    rng = np.random.default_rng(seed)
    vote_shift = {"hard": 0, "soft": 20, "boosted": None}[style]
    groups = np.arange(trees) % outputs if style == "hard" else rng.integers(outputs, size=trees)
    nodes, terms = [], []

    def leaf(group):
        if style == "hard":
            return [(group, 1)] * rng.integers(2)
        if style == "boosted":
            return [(group, int(rng.integers(1, 1 << rng.choice([2, 28, 32]))))] * rng.integers(2)
        classes = rng.permutation(outputs)[: rng.choice([1, 1, 1, 2, 4])]
        return [(output, (1 << vote_shift) // len(classes)) for output in classes]

    def grow(group, levels, heat):
        node = len(nodes)
        nodes.append([0, 0, NO_CHILD, NO_CHILD, heat])
        terms.append([])
        if not levels or rng.random() < stop:
            terms[node] = leaf(group)
            return node
        share = rng.random()
        left = grow(group, levels - 1, heat * share)
        if rng.random() < 0.05:
            right = rng.integers(left, len(nodes))
        else:
            right = grow(group, levels - 1, heat * (1 - share))
        if columns is None:
            column = join(PlainColumn, index=rng.integers(inputs), missing_left=rng.integers(2))
            nodes[node][:4] = column, rng.choice(CODES), left, right
        else:
            nodes[node][:4] = *columns(rng), left, right
        return node

    roots = [grow(group, depth, 1.0) for group in groups]
    table = np.array(nodes).reshape(-1, 5)
    flat = np.array([term for node in terms for term in node], np.int64).reshape(-1, 2)
    return Forest(
        inputs=inputs,
        biases=rng.integers(1 << 30 if style == "boosted" else 1, size=outputs),
        roots=np.array(roots, np.int32),
        groups=None if style == "soft" else groups.astype(np.int32),
        columns=table[:, 0].astype(np.uint16),
        thresholds=table[:, 1].astype(np.uint16),
        children=table[:, 2:4].astype(np.int32),
        heat=table[:, 4].astype(np.float32),
        term_starts=np.cumsum([0, *map(len, terms)]),
        term_outputs=flat[:, 0].astype(np.uint8),
        term_values=flat[:, 1],
        vote_shift=vote_shift,
    )


def image_of(forest, aligner=None):
    """An image that takes codes as they are; it has no input stage."""
    about = {"kind": "classifier", "labels": list(range(len(forest.biases)))}
    return pack(forest, about=about, aligner=aligner, sections={})


def random_codes(seed, samples, inputs):
    choices = np.append(CODES, MISSING)
    return np.random.default_rng(seed).choice(choices, (samples, inputs)).astype(np.uint16)


def plain_scores(forest, codes):
    """Every tree's leaf added up, straight from the forest's arrays."""
    scores = np.tile(forest.biases, (len(codes), 1))
    for row, sample in zip(scores, codes, strict=True):
        for node in forest.roots:
            while forest.children[node, 0] != NO_CHILD:
                column = int(forest.columns[node])
                code = sample[pick(PlainColumn, "index", column)]
                left = code <= forest.thresholds[node]
                if code == MISSING:
                    left = pick(PlainColumn, "missing_left", column)
                node = forest.children[node, 0 if left else 1]
            terms = slice(forest.term_starts[node], forest.term_starts[node + 1])
            row[forest.term_outputs[terms]] += forest.term_values[terms]
    return scores
