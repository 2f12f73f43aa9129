"""Extended grapheme clusters: what a reader takes for one character."""

from __future__ import annotations

from collections.abc import Iterator

import regex

# Flags come first because `\X` rescans a run of them from its start, which is quadratic.
_CLUSTER = regex.compile(r"\p{RI}\p{RI}(?=\p{RI})|\X")


def graphemes(text: str) -> Iterator[str]:
    return (match[0] for match in _CLUSTER.finditer(text, concurrent=False))
