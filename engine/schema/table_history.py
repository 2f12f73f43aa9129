"""Records how a model's tables differ from those that were loaded, for checks to redo only that."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from secrets import token_hex

from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.schema.list_diff import shared_ranges, unshared_indexes

MAX_EDITED = 100  # with more, the tables count as newly loaded


@dataclass(frozen=True)
class TableHistory:
    """Names the tables by random values, which unlike their identity survive pickling."""

    origin: str = field(default_factory=token_hex)  # shared by all edits of the loaded tables
    version: str = field(default_factory=token_hex)  # shared only by the same tables
    edited: frozenset[str] = frozenset()  # each edited entry, and the result of each edited merge

    def after(self, edited: set[str]) -> TableHistory:
        if len(self.edited | edited) > MAX_EDITED:
            return TableHistory()
        return TableHistory(self.origin, edited=self.edited | edited)


def edited_entries(old: Json, new: Json) -> set[str] | None:
    """Returns the tokens that were added, removed or changed in a vocabulary of either kind.

    Like `edited_merges`, it returns None if there are too many to find.
    """
    if isinstance(old, dict) and isinstance(new, dict):
        return set() if old is new else {token for token, _ in old.items() ^ new.items()}
    return _edited_members(old, new, lambda scored: scored[0])


def edited_merges(old: Json, new: Json) -> set[str] | None:
    """Returns the joined sides of each merge that was added, removed or moved."""
    return _edited_members(old, new, lambda m: "".join(m.split(" ") if type(m) is str else m))


def _edited_members(old: Json, new: Json, text_of: Callable[[Json], str]) -> set[str] | None:
    if old is new:
        return set()
    are_lists = isinstance(old, list) and isinstance(new, list)
    if not are_lists or (shared := shared_ranges(old, new)) is None:
        return None
    reverse = [(at_new, at_old, length) for at_old, at_new, length in shared]
    removed = {text_of(old[at]) for at in unshared_indexes(reverse, len(old))}
    return removed | {text_of(new[at]) for at in unshared_indexes(shared, len(new))}
