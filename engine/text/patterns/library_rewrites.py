"""Detects patterns whose meaning `tokenizers` 1.0.0 changes when it rewrites them.

There `\\d+\\.?\\d+` matches a single digit. The rewrites interact, so they are not reproduced:
these checks are broad enough to catch every affected pattern, which is then refused.
"""

from collections import Counter
from collections.abc import Iterator

from tokenloupe.engine.text.patterns.nodes import Counts, Node


def joins_twin_repeats(sequence: Node) -> bool:
    """Detects `x+y?x+`, which is rewritten as if its second half were optional."""
    parts = [part for part in sequence.parts if part.source]
    looped = list(map(_repeated_source, parts))
    times_looped = Counter(looped)
    for at in range(len(parts) - 2):
        first, between, last = parts[at : at + 3]
        if looped[at] and looped[at] == looped[at + 2] and between.counts and between.can_be_empty:
            is_harmless = (
                all(map(_is_greedy_run, (first, between, last)))
                and (first.can_be_empty or last.can_be_empty)
                and times_looped[looped[at]] == 2
            )
            if not is_harmless:
                return True
    return False


def rolls_twin_repeats(body: Node, counts: Counts) -> bool:
    """Detects `(?:x+(?:yx+)?)+`, which is rewritten as `x+(?:yx+)*`."""
    parts = [part for part in _innermost(body).parts if part.source]
    if counts.most is not None or len(parts) < 2 or not any(p.can_be_empty for p in parts[-2:]):
        return False
    first = _repeated_source(parts[0])
    return bool(first) and first in map(_repeated_source, _endings(parts[-1]))


def repeats_lazy_repeat(body: Node) -> bool:
    """Detects `(x+?)*`, which is rewritten as `(x+?)?`."""
    inner = body.uncaptured
    if not inner.counts:
        return False
    is_lazy = inner.counts.mode == "?" and inner.counts.least != inner.counts.most
    return is_lazy or repeats_lazy_repeat(inner.parts[0])


def _is_greedy_run(node: Node) -> bool:
    body = node.parts[0]
    is_one_character = body.is_plain and len(body.caseless_text or "") <= 1
    return is_one_character and node.counts is not None and not node.counts.mode


def _repeated_source(node: Node) -> str:
    """Returns the source of what `node` repeats without an upper bound, or ""."""
    if not node.counts:
        return ""
    return _innermost(node).source if node.counts.most is None else _repeated_source(node.parts[0])


def _innermost(node: Node) -> Node:
    node = node.uncaptured
    return _innermost(node.parts[0]) if node.counts else node


def _endings(node: Node) -> Iterator[Node]:
    yield node
    if parts := [part for part in node.parts if part.source]:
        yield from _endings(parts[-1])
