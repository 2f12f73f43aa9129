"""The parts of a file that can be edited one at a time. The file need not load."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tokenloupe.engine.diagnosis import Patch
from tokenloupe.engine.schema import DECODER, NORMALIZER, POST_PROCESSOR, PRE_TOKENIZER, Json
from tokenloupe.engine.text import printable
from tokenloupe.render.diagnose.file_excerpts import follow

MAX_MEMBERS = 30  # of one component; the rest are edited in their Sequence's JSON

_TITLES = {
    "added_tokens": "Added tokens",
    "normalizer": "Normalizer",
    "piece_normalizer": "Piece normalizer",
    "pre_tokenizer": "Pre-tokenizer",
    "model": "Model",
    "truncation": "Truncation",
    "post_processor": "Post-processor",
    "padding": "Padding",
    "decoder": "Decoder",
}
_TABLES = {"vocab": "Vocabulary", "merges": "Merges"}
_MEMBERS_KEYS: dict[str, str | None] = {
    slot.stage: slot.members_key for slot in (NORMALIZER, PRE_TOKENIZER, POST_PROCESSOR, DECODER)
}


class FilePart(NamedTuple):
    pointer: str
    title: str
    detail: str
    value: Json
    depth: int = 0
    kind: Literal["component", "member", "table", "rest"] = "component"

    def switching_off(self) -> Patch | None:
        if self.kind == "member":
            return [{"op": "remove", "path": self.pointer}]
        if not self.value or self.kind == "rest" or self.pointer.startswith("/model"):
            return None
        return [
            {"op": "replace", "path": self.pointer, "value": [] if self.kind == "table" else None}
        ]

    def restoring(self, original: Json) -> Patch | None:
        """Returns the patch back to the original. A member may have moved, so it has none."""
        if self.depth or self.pointer in ("", "/model") or not isinstance(original, dict):
            return None
        before = original.get(self.pointer[1:], [] if self.kind == "table" else None)
        if before is self.value or before == self.value:
            return None
        return [{"op": "add", "path": self.pointer, "value": before}]


def parts(document: Json) -> list[FilePart]:
    """Lists the parts in the order of the pipeline."""
    found: list[FilePart] = []
    for key, title in _TITLES.items():
        value, pointer = document.get(key), f"/{key}"
        if key == "piece_normalizer" and key not in document and document.get("version") != "2.0":
            continue
        if key == "added_tokens" and isinstance(listed := document.get(key, []), list):
            found.append(FilePart(pointer, title, f"{len(listed):,}", listed, kind="table"))
            continue
        found.append(FilePart(pointer, title, _type(value), value))
        found += list(_members(value, pointer, _MEMBERS_KEYS.get(key), 1))[:MAX_MEMBERS]
        for name in _TABLES if key == "model" and isinstance(value, dict) else ():
            if isinstance(table := value.get(name), dict | list if name == "vocab" else list):
                found.append(
                    FilePart(f"/model/{name}", _TABLES[name], f"{len(table):,}", table, 1, "table")
                )
    rest = {key: value for key, value in document.items() if key not in _TITLES}
    return [*found, FilePart("", "Other keys", "", rest, kind="rest")]


def part_holding(document: Json, pointer: str) -> FilePart:
    holding = (
        each for each in parts(document) if f"/{pointer[1:]}/".startswith(f"{each.pointer}/")
    )
    return max(holding, key=lambda each: len(each.pointer))


def search_for(document: Json, part: FilePart, pointer: str) -> str:
    """Returns the query that finds the entry that `pointer` names in a table."""
    depth = part.pointer.count("/")
    keys, values, absent = follow(document, pointer)
    if len(keys) <= depth:
        return absent or ""
    entry = values[depth + 1]
    return str(entry.get("content", "") if isinstance(entry, dict) else keys[depth])


def _members(value: Json, pointer: str, key: str | None, depth: int) -> Iterator[FilePart]:
    members = value.get(key) if isinstance(value, dict) else None
    for index, member in enumerate(members if isinstance(members, list) else ()):
        at = f"{pointer}/{key}/{index}"
        yield FilePart(at, _type(member) or f"Member {index}", "", member, depth, "member")
        yield from _members(member, at, key, depth + 1)


def _type(value: Json) -> str:
    if value is None:
        return "off"
    name = value.get("type") if isinstance(value, dict) else None
    return printable(name[:30]) if isinstance(name, str) else ""
