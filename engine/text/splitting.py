"""The spans and edits of the common splits, which both kinds of pieces share."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, pairwise

from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.text.changes import TextEdit, prefix
from tokenloupe.engine.text.charset import CharSet


def match_spans(pattern: re.Pattern[str]) -> Callable[[str], Iterator[Span]]:
    return lambda text: map(re.Match.span, pattern.finditer(text))


def around(matches: Iterable[Span], length: int) -> Iterator[Span]:
    """Returns the matches and the gaps between them."""
    return pairwise(dict.fromkeys([0, *chain.from_iterable(matches), length]))


def missing_prefix(mark: str, text: str) -> list[TextEdit]:
    """Returns the edit that prepends one character, unless the text is empty or starts with it."""
    return [] if text[:1] in mark else [prefix(mark)]


def padding(characters: CharSet, text: str) -> Iterator[TextEdit]:
    """Yields the edits that put a space on both sides of each of these characters."""
    for start, end in characters.each_in(text):
        yield TextEdit(start, start, " ", offsets_from=[0])
        yield TextEdit(end, end, " ")
