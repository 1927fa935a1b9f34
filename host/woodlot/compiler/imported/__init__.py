"""Compile a model from scikit-learn, XGBoost or LightGBM so that it gives that library's answers.

A module per library describes the model as a ``Source``. Then ``columns`` turns its thresholds into
ranks and ``scores`` turns its leaves into integers, which is the ``Forest`` that the packer takes.
"""

from typing import Any

from woodlot_hw.format.image import Section

from ...image import Image
from ..forest import Forest
from ..packer import pack
from .additions import round_as_added
from .columns import assign_columns
from .models import describe, describe_file
from .scores import quantise
from .source import Source

__all__ = ["compile_source", "describe", "describe_file"]


def compile_source(source: Source, *, allow_loose_bound: bool = False) -> Image:
    """Compile a model that ``describe`` or ``describe_file`` has described."""
    columns = assign_columns(source)
    scores = quantise(round_as_added(source), allow_loose_bound)
    forest = Forest(
        inputs=columns.ranks.columns,
        biases=scores.biases,
        roots=source.trees.roots,
        groups=scores.groups,
        columns=columns.columns,
        thresholds=columns.thresholds,
        children=source.trees.children,
        heat=source.trees.heat,
        term_starts=scores.term_starts,
        term_outputs=scores.term_outputs,
        term_values=scores.term_values,
        vote_shift=scores.vote_shift,
    )
    about: dict[str, Any] = {"kind": "regressor", "source": source.name, "features": source.names}
    if source.labels is not None:
        about.update(
            kind="classifier", labels=source.labels.tolist(), label_type=source.labels.dtype.str
        )
    return pack(forest, about=about | scores.about, sections={Section.RANKS: bytes(columns.ranks)})
