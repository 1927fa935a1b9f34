"""Seeded rank tables, and rows that probe their edges."""

import numpy as np

from woodlot.features.conventions import Conventions
from woodlot.features.ranks import TABLE, Ranks
from woodlot_hw.format.ranks import NO_RANK


def ranks_of(counts, *, features, missing_rank=NO_RANK, paired=0, refuses_missing=False):
    """Tables with so many edges for each feature in ``counts``. One edge of each is zero."""
    rng = np.random.default_rng(0)
    edges = [np.cumsum(rng.integers(1, 9, count)) / 7 for count in counts.values()]
    return Ranks(
        features=features,
        tables=np.array([(*entry, missing_rank, paired) for entry in counts.items()], TABLE),
        singles=np.concatenate([own - own[len(own) // 2 :][:1].sum() for own in edges], dtype="f4"),
        doubles=None,
        refuses_missing=refuses_missing,
        conventions=Conventions(),
    )


def awkward_rows(ranks, count=400):
    """Edges, their neighbours, and the numbers at the ends of float32."""
    rng = np.random.default_rng(1)
    edges = np.append(ranks.singles, np.float32(0))
    near = np.concatenate([edges, *(np.nextafter(edges, np.float32(way)) for way in (-1e9, 1e9))])
    odd = np.array([np.nan, -np.nan, np.inf, -np.inf, 0.0, -0.0, 1e-45, -1e-45, 3e38], np.float32)
    shape = count, ranks.features
    return np.where(rng.random(shape) < 0.2, rng.choice(odd, shape), rng.choice(near, shape))
