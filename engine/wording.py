"""Formats counts, lists and positions for messages."""

from collections.abc import Collection, Sized
from itertools import islice

from tokenloupe.engine.text.visible_text import quoted

MAX_NAMED = 4


def count(number: int, noun: str, plural: str = "") -> str:
    """Formats a number with its noun: `1 token`, `1,200 tokens`."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def join_and(items: Collection[str], most: int = MAX_NAMED) -> str:
    """Joins items into a phrase: `a, b and 3 more`."""
    names = list(islice(items, most))
    if len(items) > most:
        names.append(f"{len(items) - most:,} more")
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def join_quoted(texts: Collection[str], most: int = MAX_NAMED) -> str:
    """Joins a user's strings like `join_and`, and quotes each."""
    return join_and([quoted(text, 24) if at < most else "" for at, text in enumerate(texts)], most)


def one_or_many(things: Sized, one: str, several: str) -> str:
    return one if len(things) == 1 else several


def and_more(things: Sized, noun: str) -> str:
    """Returns a sentence that counts the items after the first, or "" if there are none."""
    more = len(things) - 1
    return f" The same goes for {count(more, f'more {noun}')}." if more else ""


def line_and_column(text: str, position: int) -> str:
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    return f"line {line}, column {column}"
