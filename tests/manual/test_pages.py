"""What the manual points at exists."""

import re

import pytest
from manual.pages import PAGES, ROOT, text_of

EVERY_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@EVERY_PAGE
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", text_of(page)):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@EVERY_PAGE
def test_paths_in_the_source_exist(page):
    rooms = "host|hw|fw|tests|bench|examples|scripts"
    paths = re.findall(rf"(?<![\w/])(?:{rooms})/[\w/.-]*\w", text_of(page))
    assert [path for path in paths if not (ROOT / path).exists()] == []
