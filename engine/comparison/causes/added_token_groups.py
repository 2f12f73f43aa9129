"""Groups the added tokens that a text does not use, so that thousands need only a few trials."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tokenloupe.engine.comparison.keys import EARLIER_TOKENS, UNUSED_TOKENS, Key
from tokenloupe.engine.comparison.verdict import Run

MAX_UNGROUPED = 20


def group_added_tokens(differences: Iterable[Key], runs: Sequence[Run]) -> dict[Key, list[Key]]:
    """Returns the tokens that shift the ID of a used token, and the other unused ones.

    A group that is small enough to try token by token is left out.
    """
    used = {content for run in runs for content in _used_tokens(run)}
    earlier = {("added", content) for run in runs for content in _numbered_before(run, used)}
    groups: dict[Key, list[Key]] = {EARLIER_TOKENS: [], UNUSED_TOKENS: []}
    for key in differences:
        if key[1:] and key[1] not in used:
            groups[EARLIER_TOKENS if key in earlier else UNUSED_TOKENS].append(key)
    return {group: keys for group, keys in groups.items() if len(keys) > MAX_UNGROUPED}


def _used_tokens(run: Run) -> list[str]:
    ids = {*run.model_ids, *(run.trace.encoding.ids if run.trace.encoding else ())}
    added, text = run.tokenizer.pipeline.added.ids, run.trace.joined_text
    return [content for content, token_id in added.items() if token_id in ids or content in text]


def _numbered_before(run: Run, used: set[str]) -> list[str]:
    """Returns the tokens that take their IDs from the list's order, up to the last used one."""
    pipeline = run.tokenizer.pipeline
    numbered = [each for each in pipeline.added.ids if each not in pipeline.vocabulary.ids]
    return numbered[: max((at for at, each in enumerate(numbered) if each in used), default=0)]
