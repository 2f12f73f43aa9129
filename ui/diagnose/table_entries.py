"""The vocabulary, the merges or the added tokens: searched, and edited an entry at a time."""

from collections.abc import Sequence
from itertools import chain, islice
from typing import Any

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.diagnosis import Patch
from tokenloupe.engine.schema import Json, brief_json, child, parse_json, write
from tokenloupe.engine.text import quoted, to_byte_alphabet
from tokenloupe.render.cells import Cell, token_cell
from tokenloupe.ui.diagnose.file_parts import FilePart
from tokenloupe.ui.state.edits import Edit

MAX_SHOWN = 12

_FLAGS = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False}


class TableEntries:
    """One table. An entry is addressed by its position, and edited as JSON: `"hello": 37`."""

    def __init__(self, part: FilePart, document: Json) -> None:
        self.pointer, self._table, self._document = part.pointer, part.value, document
        self.is_merges = part.pointer == "/model/merges"
        self.is_added = part.pointer == "/added_tokens"
        self._is_object = isinstance(self._table, dict)
        self._spellings: Sequence[str] = (
            list(self._table) if self._is_object else list(map(self._spelling, self._table))
        )

    def __len__(self) -> int:
        return len(self._table)

    def search(self, query: str) -> list[int]:
        """Finds the entry of that number, then exact matches, then those that contain it."""
        if not query:
            return list(range(len(self)))
        forms = dict.fromkeys([query, to_byte_alphabet(query), query.replace(" ", "▁")])
        spellings = self._spellings
        holding = sorted({at for form in forms for at, s in enumerate(spellings) if form in s})
        exact = (at for at in holding if spellings[at] in forms)
        is_number = query.isascii() and query.isdecimal() and len(query) <= 10
        numbered = self._numbered(int(query)) if is_number else []
        return list(dict.fromkeys(chain(numbered, exact, holding)))

    def rows(self, positions: Sequence[int], byte_level: bool) -> list[dict[str, Any]]:
        return [
            {
                "position": at,
                "number": brief_json(self._number(at)),
                "tokens": self._chips(at, byte_level),
                "text": self.text(at),
            }
            for at in islice(positions, MAX_SHOWN)
        ]

    def text(self, at: int) -> str:
        if self._is_object:
            return f"{write(self._spellings[at])}: {write(self._table[self._spellings[at]])}"
        return _one_line(self._table[at])

    def template(self) -> str:
        """Returns the JSON that a new entry starts from."""
        if self.is_merges:
            return '"a b"' if self._table and isinstance(self._table[0], str) else '["a", "b"]'
        if self.is_added:
            entry = {"id": self._free_id(), "content": "<new>", **_FLAGS, "special": True}
            is_layout_2 = self._document.get("version") == "2.0"
            return _one_line(entry | {"control": False} if is_layout_2 else entry)
        return f'"new": {self._free_id()}' if self._is_object else '["new", -10.0]'

    def removing(self, at: int) -> Edit:
        return Edit(f"Remove {self._name(at)}", [{"op": "remove", "path": self._path(at)}])

    def changing(self, at: int, typed: str) -> Edit:
        title = f"Change {self._name(at)}"
        token, value = self._read(typed, self._spellings[at])
        if token is None or token == self._spellings[at]:
            return Edit(title, [{"op": "replace", "path": self._path(at), "value": value}])
        return Edit(title, self.removing(at).patch + self.adding(typed).patch[-1:])

    def adding(self, typed: str) -> Edit:
        token, value = self._read(typed, None)
        title = f"Add {self._noun} {quoted(self._spelling(value) if token is None else token)}"
        if self.is_added and "added_tokens" not in self._document:
            return Edit(title, [{"op": "add", "path": self.pointer, "value": [value]}])
        path = child(self.pointer, "-" if token is None else token)
        return Edit(title, [*self._pins(token), {"op": "add", "path": path, "value": value}])

    def _pins(self, new: str | None) -> Patch:
        """Puts the added tokens into the vocabulary. Otherwise a new entry would renumber them."""
        added = self._document.get("added_tokens")
        if self.pointer != "/model/vocab" or not isinstance(added, list):
            return []
        known = {*self._spellings, new}
        ids = {
            each["content"]: each["id"]
            for each in added
            if isinstance(each, dict) and type(each.get("content")) is str and "id" in each
            if each["content"] not in known
        }
        if self._is_object:
            return [
                {"op": "add", "path": child(self.pointer, t), "value": n} for t, n in ids.items()
            ]
        return [{"op": "add", "path": f"{self.pointer}/-", "value": [t, 0.0]} for t in ids]

    def _read(self, typed: str, replacing: str | None) -> tuple[str | None, Json]:
        value = parse_json(typed.rstrip().removesuffix(","), as_member=self._is_object)
        if not self._is_object:
            return None, value
        if len(value) != 1:
            raise TokenizerError(f"Give one token and its ID, such as {self.template()}.")
        [(token, number)] = value.items()
        if token != replacing and token in self._table:
            raise TokenizerError(
                f"{quoted(token)} is in the vocabulary already, with the ID "
                f"{brief_json(self._table[token])}. Search for it to change it."
            )
        return token, number

    @property
    def _noun(self) -> str:
        return (
            "the merge" if self.is_merges else "the added token" if self.is_added else "the token"
        )

    def _name(self, at: int) -> str:
        return f"{self._noun} {quoted(self._spellings[at])}"

    def _path(self, at: int) -> str:
        return child(self.pointer, self._spellings[at] if self._is_object else at)

    def _number(self, at: int) -> Json:
        if self._is_object:
            return self._table[self._spellings[at]]
        entry = self._table[at]
        return entry.get("id") if self.is_added and isinstance(entry, dict) else at

    def _numbered(self, number: int) -> list[int]:
        if self._is_object:
            return [at for at, each in enumerate(self._table.values()) if each == number]
        if self.is_added:
            return [at for at in range(len(self)) if self._number(at) == number]
        return [number] if number < len(self) else []

    def _spelling(self, entry: Json) -> str:
        match entry:
            case [str(left), str(right)] if self.is_merges:
                return f"{left} {right}"
            case [str(token), _] | {"content": str(token)} | str(token):
                return token
        return brief_json(entry)

    def _chips(self, at: int, byte_level: bool) -> list[Cell]:
        tokens = [self._spellings[at]]
        if self.is_merges:
            entry = self._table[at]
            is_pair = isinstance(entry, list) and all(isinstance(each, str) for each in entry)
            tokens = (entry if is_pair else tokens[0].split(" "))[:2]
        in_bytes, mark = byte_level and not self.is_added, "added" if self.is_added else ""
        return [token_cell(each, (0, 0), in_bytes, mark=mark) for each in tokens]

    def _free_id(self) -> int:
        model, added = self._document.get("model"), self._document.get("added_tokens")
        vocabulary = model.get("vocab") if isinstance(model, dict) else None
        ids = list(vocabulary.values()) if isinstance(vocabulary, dict) else []
        ids += [len(vocabulary) - 1] if isinstance(vocabulary, list) else []
        if isinstance(added, list):
            ids += [each.get("id") for each in added if isinstance(each, dict)]
        return max((each for each in ids if type(each) is int), default=-1) + 1


def _one_line(value: Json) -> str:
    return " ".join(line.strip(" ") for line in write(value, pretty=True).split("\n"))
