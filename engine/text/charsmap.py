"""SentencePiece's precompiled character map: a trie of UTF-8 keys, and their replacements."""

import struct
from collections.abc import Iterator, Sequence
from itertools import accumulate

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.text.bulk_lists import indexes_of_any
from tokenloupe.engine.text.changes import TextEdit
from tokenloupe.engine.text.graphemes import graphemes

MAX_CLUSTER_BYTES = 5  # longer grapheme clusters are looked up a character at a time
MAX_KNOWN_CLUSTERS = 2**15


class CharsMap:
    """The blob is a byte count, that many bytes of a Darts-clone double array, then the strings."""

    def __init__(self, blob: bytes) -> None:
        count = int.from_bytes(blob[:4], "little") // 4
        if len(blob) < 4 + 4 * count:
            raise _damaged("it is shorter than its own header says")
        self._units: tuple[int, ...] = struct.unpack_from(f"<{count}I", blob, 4)
        self._strings = blob[4 + 4 * count :]
        self._known: dict[str, list[tuple[int, int, str]]] = {}  # by cluster
        # The characters seen so far that form no cluster together, and become one character each.
        self._simple: set[str] = set()
        self._simple_table: dict[int, str] = {}

    @property
    def contents(self) -> object:
        """What tells two maps apart, without what each has cached."""
        return self._units, self._strings

    def lookup(self, text: str) -> str | None:
        """Returns the replacement for the shortest key that `text` starts with."""
        try:
            node = _offset(self._units[0])
            for byte in text.encode():
                node ^= byte
                unit = self._units[node]
                if byte == 0 or unit & 0x800000FF != byte:
                    return None
                node ^= _offset(unit)
                if unit & 0x100:
                    start = self._units[node] & 0x7FFFFFFF
                    return self._strings[start : self._strings.index(0, start)].decode()
        except (IndexError, ValueError):
            raise _damaged("an entry points outside it") from None
        return None

    def one_for_one(self, text: str) -> str | None:
        """Returns the new text, if `edits` has met all its characters and they are simple."""
        return text.translate(self._simple_table) if self._simple.issuperset(text) else None

    def edits(self, text: str) -> list[TextEdit]:
        """Returns the replacements, with the offsets that the library gives them.

        It assigns offsets by position, and attaches a deletion to the previous character. That
        shifts an inserted character; with no previous character, the deletion is not counted.
        """
        edits: list[TextEdit] = []
        written = 0  # characters of output so far
        position = 0
        for start, end, new in self._replacements(text):
            written += start - position + len(new)
            position, old_length = end, end - start
            if written == 0:
                edits.append(TextEdit(start, end, new, lag=old_length))
                continue
            if not new and edits and edits[-1].end == start:
                edits[-1] = _moved_onto_deletion(edits[-1])
            offsets_from = [min(index, old_length - 1) for index in range(len(new))]
            edits.append(TextEdit(start, end, new, offsets_from if old_length > 1 else None))
        return edits

    def _replacements(self, text: str) -> Iterator[tuple[int, int, str]]:
        clusters = graphemes(text)
        known = self._known if len(self._known) < MAX_KNOWN_CLUSTERS else {}
        present = set(clusters)
        known.update(
            {each: self._replacements_in_cluster(each) for each in present.difference(known)}
        )
        changing = [each for each in present if known[each]]
        if isinstance(clusters, str):
            for each in present - self._simple:
                if len(new := known[each][0][2] if known[each] else each) == 1:
                    self._simple_table[ord(each)] = new
                    self._simple.add(each)
        places: Sequence[int] = range(len(text))
        if len(clusters) < len(text):
            places = list(accumulate(map(len, clusters), initial=0))
        for at in indexes_of_any(changing, clusters):
            for start, end, new in known[clusters[at]]:
                yield places[at] + start, places[at] + end, new

    def _replacements_in_cluster(self, cluster: str) -> list[tuple[int, int, str]]:
        # A key that matches only the start of a short cluster still replaces all of it.
        if len(cluster.encode()) <= MAX_CLUSTER_BYTES:
            new = self.lookup(cluster)
            if new is not None:
                return [(0, len(cluster), new)]
        found = enumerate(map(self.lookup, cluster))
        return [(index, index + 1, new) for index, new in found if new is not None]


def _moved_onto_deletion(edit: TextEdit) -> TextEdit:
    old_length = edit.end - edit.start
    if len(edit.text) <= old_length:
        return edit
    earlier = [min(index, old_length - 1) for index in range(len(edit.text) - 1)]
    return edit._replace(offsets_from=[*earlier, old_length])


def _offset(unit: int) -> int:
    return (unit >> 10) << (8 if unit & 0x200 else 0)


def _damaged(how: str) -> TokenizerError:
    return TokenizerError(
        f"The character map is damaged: {how}. Copy it again from the original tokenizer.",
        "/precompiled_charsmap",
    )
