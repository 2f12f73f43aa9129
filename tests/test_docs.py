"""The Python snippets in the docs run, and every link leads to a file and a heading."""

import re
from collections import Counter

import pytest

from support.configs import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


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
