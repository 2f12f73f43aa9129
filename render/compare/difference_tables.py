"""Searches and paginates the tables of differences between two files."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from tokenloupe.engine.comparison import ConfigComparison, Difference, Entry, MergeRow
from tokenloupe.engine.text import printable
from tokenloupe.render.blocks import Block, page_of, table
from tokenloupe.render.cells import Cell, cell

PAGE_ROWS = 50


class TableFormat(NamedTuple):
    headings: Sequence[str]
    draw: Callable[[Any], Sequence[object]]
    texts: Callable[[Any], Sequence[str]]  # the fields to search
    numbers: Callable[[Any], Sequence[int | None]]


class Listing(NamedTuple):
    group: str
    title: str
    rows: Sequence[Any]
    kind: TableFormat


def _chip(token: str | None) -> Cell | None:
    return None if token is None else cell(token)


def _number(value: int | None) -> str | None:
    return None if value is None else str(value)


def _entry(each: Entry) -> Sequence[object]:
    chips, ids = map(_chip, (each.token_a, each.token_b)), map(_number, (each.id_a, each.id_b))
    return cell(each.text, mark="bare"), *chips, *ids


def _merge(each: MergeRow) -> Sequence[object]:
    chips = map(_chip, (each.left, each.right))
    return *chips, _number(each.rank_a), _number(each.rank_b)


def _added(each: Difference) -> Sequence[object]:
    pointers = each.pointer_a, each.pointer_b
    return each.summary, *(at and printable(at) for at in pointers)


ENTRIES = TableFormat(
    ("Text", "Token in A", "Token in B", ">ID in A", ">ID in B"),
    _entry,
    lambda each: (each.text, each.token_a or "", each.token_b or ""),
    lambda each: (each.id_a, each.id_b),
)
MERGES = TableFormat(
    ("Left", "Right", ">Rank in A", ">Rank in B"),
    _merge,
    lambda each: (each.left + each.right, f"{each.left} {each.right}"),
    lambda each: (each.rank_a, each.rank_b),
)
ADDED = TableFormat(
    ("Difference", "In A", "In B"), _added, lambda each: (each.summary,), lambda _: ()
)


def listings(result: ConfigComparison) -> dict[str, Listing]:
    tokens, merges = result.vocabulary, result.merges
    found = {
        "other_id": Listing("Tokens", "with different IDs", tokens.other_id, ENTRIES),
        "only_a": Listing("Tokens", "only in A", tokens.only_a, ENTRIES),
        "only_b": Listing("Tokens", "only in B", tokens.only_b, ENTRIES),
        "shared": Listing("Tokens", "with the same ID", tokens.shared, ENTRIES),
    }
    if merges:
        found |= {
            "merges_a": Listing("Merges", "only in A", merges.only_a, MERGES),
            "merges_b": Listing("Merges", "only in B", merges.only_b, MERGES),
            "moved": Listing("Merges", "reordered", merges.moved, MERGES),
        }
    return found | {"added": Listing("Added tokens", "differ", result.added_tokens, ADDED)}


def default_tab(found: dict[str, Listing]) -> str:
    return next((key for key, each in found.items() if each.rows and key != "shared"), "shared")


def matches(listing: Listing, query: str) -> Sequence[Any]:
    """Finds the rows that match `query` by text, ignoring case, or by number. Exact ones first."""
    if not query:
        return listing.rows
    number = int(query) if query.isdecimal() and len(query) <= 10 else -1
    folded, texts_of, numbers_of = query.casefold(), listing.kind.texts, listing.kind.numbers
    exact, partial = [], []
    for row in listing.rows:
        texts = texts_of(row)
        if query in texts or (number >= 0 and number in numbers_of(row)):
            exact.append(row)
        elif folded in "\0".join(texts).casefold():
            partial.append(row)
    return exact + partial


def tabs_block(found: dict[str, Listing], chosen: str) -> Block:
    groups: dict[str, list[tuple[str, int, str]]] = {}
    for key, each in found.items():
        groups.setdefault(each.group, []).append((key, len(each.rows), each.title))
    return {"kind": "tabs", "groups": list(groups.items()), "chosen": chosen}


def page_block(kind: TableFormat, rows: Sequence[Any], first: int) -> Block:
    page = page_of(first, PAGE_ROWS, len(rows))
    shown = rows[page["first"] : page["first"] + PAGE_ROWS]
    return table(kind.headings, list(map(kind.draw, shown)), page=page)
