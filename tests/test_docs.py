"""The Python snippets in the docs run, every link leads somewhere, and no option is left out."""

import re
from collections import Counter

import pytest

from support.configs import ROOT
from tokenloupe.cli.entry_point import COMMANDS, main

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
OPTION = re.compile(r"--[a-z][a-z-]+")


def snippets(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(encoding="utf-8"), flags=re.S)


def links(page):
    """Returns each link's file and anchor."""
    without_code = re.sub(r"`[^`\n]*`", "", prose(page))
    targets = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", without_code)
    return [((page.parent / file).resolve() if file else page, anchor) for file, anchor in targets]


def anchors(page):
    """Returns the anchors that GitHub gives the headings. It numbers a repeated one from 1."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    slugs = Counter(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)
    return {*slugs, *(f"{slug}-{n}" for slug, count in slugs.items() for n in range(1, count))}


def name(page):
    return page.name


@pytest.mark.parametrize("page", [page for page in PAGES if snippets(page)], ids=name)
def test_snippets_run(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    exec("\n".join(snippets(page)), {})


def test_the_pages_with_examples_have_snippets():
    assert {"README.md", "python.md"} <= {page.name for page in PAGES if snippets(page)}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), (file.name, anchor)


def test_the_readme_links_to_every_page():
    assert {page.resolve() for page in PAGES[1:]} <= {file for file, _ in links(PAGES[0])}


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_every_option_is_documented(command, capsys):
    with pytest.raises(SystemExit):
        main([*command.split(), "--help"])
    options = set(OPTION.findall(capsys.readouterr().out))
    page, heading = "command-line.md", f"`{f'tokenloupe {command}'.strip()}`"
    if command == "convert":
        page, heading = "formats.md", "Converting"
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    section = text.split(f"\n## {heading}\n")[1].split("\n## ")[0]
    assert options - set(OPTION.findall(section)) <= {"--help", "--python"}
    assert len(options) > 2
