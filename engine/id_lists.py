"""Reads token IDs as people type them, and as Python and its logs print them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import join_quoted, line_and_column

IGNORE_INDEX = "-100"  # a label that the loss skips

_PART = re.compile(
    r"""(?P<noise>Out\s*\[\d+\]:|\bshape=\([^)]*\)|\b(?:dtype|device)=[^,)]*|\bnumpy=
        |<tf\.Tensor:|[>{},;])
    |["']?(?P<key>[A-Za-z_][\w.]*)["']?\s*[:=]
    |(?P<call>[A-Za-z_][\w.]*\()
    |(?P<open>[\[(])
    |(?P<close>[\])])
    |(?P<word>[^\s,;\[\]{}()]+)""",
    re.VERBOSE,
)


class IdRow(NamedTuple):
    ids: list[int]
    ignored_labels: int = 0  # how many labels of -100 were left out


def read_id_rows(text: str) -> list[IdRow]:
    """Returns a row for each innermost list, and always at least one.

    `{"input_ids": [[1, 2], [3]], "attention_mask": [[1, 1], [1]]}` has the rows `[1, 2]` and `[3]`.
    """
    parts = [part for part in _PART.finditer(text) if part.lastgroup != "noise"]
    key = _wanted_key([part["key"] for part in parts if part["key"]])
    values = [parts] if key is None else _values(parts, key)
    return [_row(words) for value in values for words in _lists(value)] or [IdRow([])]


def read_ignored_labels(text: str) -> list[list[bool]]:
    """Returns whether each of the `labels` is -100, by row, if the text also has `input_ids`."""
    parts = [part for part in _PART.finditer(text) if part.lastgroup != "noise"]
    keys = {part["key"].rpartition(".")[2]: part["key"] for part in parts if part["key"]}
    if not {"input_ids", "labels"} <= set(keys):
        return []
    lists = (words for value in _values(parts, keys["labels"]) for words in _lists(value))
    return [[word[0] == IGNORE_INDEX for word in words] for words in lists]


def _wanted_key(keys: Sequence[str]) -> str | None:
    keys = list(dict.fromkeys(keys))
    for pattern in (r"(.*\.)?input_ids", r"(.*\.)?labels", r"(.*[._])?(token|input)_ids|ids"):
        for key in keys:
            if re.fullmatch(pattern, key):
                return key
    if len(keys) > 1:
        raise TokenizerError(
            f"There are values named {join_quoted(keys)}, but no input_ids. Give only the "
            f"list of IDs."
        )
    return keys[0] if keys else None


def _values(parts: Sequence[re.Match[str]], key: str) -> Iterator[Sequence[re.Match[str]]]:
    """Yields what follows each use of the key, up to its closing bracket or the next key."""
    for start in (at + 1 for at, part in enumerate(parts) if part["key"] == key):
        end, depth = start, 0
        while end < len(parts) and not parts[end]["key"]:
            kind = parts[end].lastgroup
            depth += {"open": 1, "call": 1, "close": -1}.get(kind or "", 0)
            end += 1
            if kind == "close" and depth <= 0:
                break
        yield parts[start:end]


def _lists(parts: Sequence[re.Match[str]]) -> Iterator[list[re.Match[str]]]:
    """Yields the words of each list. The brackets of a call, such as `np.int64(5)`, make none."""
    words: list[re.Match[str]] = []
    opened: list[str | None] = []
    previous = None
    for part in parts:
        kind = part.lastgroup
        if kind in ("open", "call"):
            opened.append(kind)
        ends_list = kind == "close" and (not opened or opened.pop() == "open")
        if kind == "word":
            words.append(part)
        elif (words and (ends_list or kind == "open")) or (ends_list and previous == "open"):
            yield words
            words = []
        previous = kind
    if words:
        yield words


def _row(words: Sequence[re.Match[str]]) -> IdRow:
    ids = [_id(word) for word in words if word[0] != IGNORE_INDEX]
    return IdRow(ids, len(words) - len(ids))


def _id(word: re.Match[str]) -> int:
    if re.fullmatch("[0-9]{1,10}", word[0]) and int(word[0]) < 2**32:
        return int(word[0])
    advice = "Give whole numbers from 0 to 4294967295, with spaces or commas between them."
    if word[0] in ("...", "…"):
        advice = "The list was shortened when it was printed. Print it with .tolist()."
    place = line_and_column(word.string, word.start())
    raise TokenizerError(f"{quoted(word[0])} at {place} is not an ID. {advice}")
