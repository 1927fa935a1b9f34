"""The pages of the manual, and the examples on them."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def text_of(page):
    return page.read_text(encoding="utf-8")


def examples(text):
    """The language and the code of each block."""
    return re.findall(r"^```(sh|python|c)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)
