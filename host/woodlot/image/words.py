"""What a node word does. These work alike on one word and on arrays of them."""

from typing import Any

from woodlot_hw.format.nodes import Jump, Kind, Leaf, Split
from woodlot_hw.format.records import pick


def is_split(words: Any) -> Any:
    """Whether a word compares a column."""
    return pick(Split, "kind", words) != Kind.PLAIN


def is_jump(words: Any) -> Any:
    """Whether a word only skips others."""
    return ~is_split(words) & (pick(Jump, "is_jump", words) == 1)


def steps(words: Any) -> tuple[Any, Any]:
    """How far on the near and the far successor of a word are; zero where the tree ends.

    The one successor of a jump, or of a leaf word that has more, counts as near.
    """
    kind, link, jump = pick(Split, "kind", words), pick(Split, "link", words), is_jump(words)
    branch = kind == Kind.BRANCH
    near = (
        branch * (1 + (link == 0))
        + (kind == Kind.STEM)
        + jump * (1 + pick(Jump, "offset", words))
        + ((kind == Kind.PLAIN) & ~jump) * pick(Leaf, "more", words)
    )
    return near, branch * (1 + link)
