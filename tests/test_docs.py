"""The manual's links lead somewhere, its commands exist, and its tutorial runs."""

import re
import shlex
from pathlib import Path

import pytest

from woodlot.cli import main, parse

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
EVERY_PAGE = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def examples(text):
    return re.findall(r"^```(sh|python)\n(.*?)^```", text, re.MULTILINE | re.DOTALL)


def commands(script):
    lines = (shlex.split(line, comments=True) for line in script.splitlines())
    return [words[1:] for words in lines if words[:1] == ["woodlot"]]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@EVERY_PAGE
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


@EVERY_PAGE
def test_examples_are_valid_commands_and_valid_python(page):
    for language, code in examples(page.read_text(encoding="utf-8")):
        if language == "python":
            compile(code, page.name, "exec")
        else:
            assert all(parse(words).run for words in commands(code))


def test_the_tutorial_runs_as_far_as_the_board(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    text, _ = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8").split("## 5. On a board")
    printed = []
    for language, code in examples(text):
        if language == "python":
            exec(code, {})
        for words in commands(code) if language == "sh" else []:
            assert main(words) == 0
            printed.append(capsys.readouterr().out)
    trained, _, golden, simulated = printed
    assert "unseen people" in trained
    assert golden == simulated != ""
