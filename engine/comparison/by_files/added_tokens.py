"""Matches two tokenizers' added tokens, and mixes A's with B's."""

from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

from tokenloupe.engine.comparison.by_files.differences import (
    FileSide,
    Located,
    changed_value,
    difference,
)
from tokenloupe.engine.comparison.keys import ADDED_ORDER, Key
from tokenloupe.engine.comparison.records import Difference
from tokenloupe.engine.stages.added_tokens import FLAGS, AddedToken
from tokenloupe.engine.text.dialect import LAYOUT_1
from tokenloupe.engine.text.visible_text import quoted


class _Listed(NamedTuple):
    token: AddedToken
    located: Located


class AddedTokenMatch:
    """Matches tokens by content. The file's `id` is ignored, as the library assigns its own."""

    def __init__(self, a: FileSide, b: FileSide) -> None:
        self._a, self._b = _by_content(a), _by_content(b)
        self.differences: dict[Key, Difference] = dict(self._tokens())
        # Only a token that the model lacks is numbered by its place in the list.
        vocabularies = [side.pipeline.tables.vocabulary.ids for side in (a, b)]
        order_a, order_b = (
            [c for c in ours if c in theirs and any(c not in ids for ids in vocabularies)]
            for ours, theirs in ((self._a, self._b), (self._b, self._a))
        )
        if order_a != order_b:
            summary = "The added tokens are in a different order, which determines their IDs."
            both = difference("added_tokens", a.at("/added_tokens"), b.at("/added_tokens"), summary)
            self.differences[ADDED_ORDER] = replace(both, change="moved")

    def _tokens(self) -> Iterator[tuple[Key, Difference]]:
        for content in self._a | self._b:
            ours, theirs = self._a.get(content), self._b.get(content)
            if not (ours and theirs):
                summary = f"Only {'A' if ours else 'B'} has the added token {quoted(content)}."
                a, b = (each.located if each else None for each in (ours, theirs))
                yield ("added", content), difference("added_tokens", a, b, summary)
                continue
            for flag in FLAGS:
                if getattr(ours.token, flag) != getattr(theirs.token, flag):
                    a, b = (
                        Located(f"{each.located.pointer}/{flag}", getattr(each.token, flag))
                        for each in (ours, theirs)
                    )
                    subject = f"Added token {quoted(content)}: {flag}"
                    yield ("added", content, flag), changed_value("added_tokens", subject, a, b)

    def mix(self, keys: Set[Key]) -> list[AddedToken]:
        tokens = {content: each.token for content, each in self._a.items()}
        for key in keys & self.differences.keys() - {ADDED_ORDER}:
            _, content, *flags = map(str, key)
            if flags:
                value = getattr(self._b[content].token, flags[0])
                tokens[content] = replace(tokens[content], **{flags[0]: value})
            elif tokens.pop(content, None) is None:
                tokens[content] = self._b[content].token
        lists = (self._b, self._a) if ADDED_ORDER in keys else (self._a, self._b)
        return [tokens[content] for content in _merge_order(*map(list, lists)) if content in tokens]


def _by_content(side: FileSide) -> dict[str, _Listed]:
    """Indexes the added tokens. A repeated one keeps its first position and its last flags."""
    result: dict[str, _Listed] = {}
    for index, entry in enumerate(side.document.get("added_tokens", [])):
        if content := entry["content"]:
            token = AddedToken(entry["id"], content, *(entry[flag] for flag in FLAGS))
            if side.pipeline.dialect is LAYOUT_1 and content in result:
                token = replace(token, special=token.special or result[content].token.special)
            result[content] = _Listed(token, Located(f"/added_tokens/{index}", entry))
    return result


def _merge_order(main: Sequence[str], other: Sequence[str]) -> Iterator[str]:
    """Yields `main`, with each item that only `other` has inserted after its predecessor there."""
    known, latest = set(main), None
    followers: dict[str | None, list[str]] = defaultdict(list)
    for content in other:
        if content in known:
            latest = content
        else:
            followers[latest].append(content)
    yield from followers[None]
    for content in main:
        yield content
        yield from followers.get(content, ())
