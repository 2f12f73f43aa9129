"""NFC, NFD, NFKC and NFKD, as edits that track the source of each character."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import groupby, product
from typing import NamedTuple

from tokenloupe.engine.text.changes import TextEdit
from tokenloupe.engine.text.charset import ASTRAL, CharSet
from tokenloupe.engine.text.unicode import UnicodeTables

# Hangul syllables are not in the tables: they are a leading consonant, a vowel and an optional
# trailing consonant, put together by arithmetic.
SYLLABLES = range(0xAC00, 0xD7A4)
LEADS, VOWELS, TRAILS = range(0x1100, 0x1113), range(0x1161, 0x1176), range(0x11A8, 0x11C3)
MAX_CACHED_CLUSTERS, MAX_CACHED_LENGTH = 2**14, 8


class _Character(NamedTuple):
    text: str
    start: int  # the range of the cluster that went into it
    end: int
    weight: int  # how many input characters the library counts for it


class NormalForm:
    """Decomposes, sorts the combining marks, and for NFC and NFKC composes again."""

    def __init__(self, unicode: UnicodeTables, *, compatibility: bool, compose: bool) -> None:
        syllables, syllable_pairs = _hangul()
        self._decompositions = unicode.map("nfd") | syllables
        if compatibility:
            self._decompositions |= unicode.map("nfkd")
        self._compositions = unicode.map("compositions") | syllable_pairs if compose else {}
        self._classes = {
            mark: int(number)
            for number, marks in unicode.family("combining/").items()
            for mark in marks
        }
        # Normalization never crosses a character that is not a mark and composes with nothing
        # before it, so the text is normalized in short clusters and most of it is skipped.
        attaching = {*self._classes, *(pair[1] for pair in self._compositions)}
        attaching |= {whole for whole, to in self._decompositions.items() if to[0] in attaching}
        changing = set(self._decompositions).difference(syllables if compose else ())
        self._active = frozenset(attaching | changing)
        tail = _quick_class(attaching)
        self._clusters = re.compile(f"(?s).?{tail}+|{_quick_class(changing)}")
        self._edit_of = lru_cache(MAX_CACHED_CLUSTERS)(self._normalize)

    def edits(self, text: str) -> Iterator[TextEdit]:
        if self._active.isdisjoint(text):
            return
        for match in self._clusters.finditer(text):
            cluster = match[0]
            is_short = len(cluster) <= MAX_CACHED_LENGTH
            if edit := self._edit_of(cluster) if is_short else self._normalize(cluster):
                yield TextEdit._make(match.span() + edit[2:])

    def _normalize(self, cluster: str) -> TextEdit | None:
        characters = self._composed(self._in_order(self._decomposed(cluster)))
        text = "".join(character.text for character in characters)
        if len(cluster) == 1:
            return None if text == cluster else TextEdit(0, 1, text)
        # The library assigns offsets by position, ignoring how the marks were reordered.
        offsets_from, cursor = [], 0
        for character in characters:
            offsets_from.append(cursor if character.weight else cursor - 1)
            cursor += character.weight
        if text == cluster and offsets_from == list(range(len(text))):
            return None
        sources = [(character.start, character.end) for character in characters]
        return TextEdit(0, len(cluster), text, offsets_from, sources)

    def _decomposed(self, cluster: str) -> list[_Character]:
        return [
            _Character(part, position, position + 1, weight=int(index == 0))
            for position, whole in enumerate(cluster)
            for index, part in enumerate(self._decompositions.get(whole, whole))
        ]

    def _in_order(self, characters: list[_Character]) -> Iterator[_Character]:
        for _, run in groupby(characters, key=lambda each: each.text in self._classes):
            yield from sorted(run, key=self._class)

    def _composed(self, characters: Iterator[_Character]) -> list[_Character]:
        result: list[_Character] = []
        base = None  # the index of the latest character that is not a mark
        for new in characters:
            if base is not None:
                old = result[base]
                within_reach = base == len(result) - 1 or self._class(result[-1]) < self._class(new)
                if within_reach and (whole := self._compositions.get(old.text + new.text)):
                    end = max(old.end, new.end)
                    result[base] = _Character(whole, old.start, end, old.weight + new.weight)
                    continue
            if not self._class(new):
                base = len(result)
            result.append(new)
        return result

    def _class(self, character: _Character) -> int:
        return self._classes.get(character.text, 0)


def _quick_class(characters: Iterable[str]) -> str:
    """Returns a pattern for one of these. `re` tries each range above U+FFFF in turn."""
    members = CharSet.of(characters)
    return f"(?:{(members | ASTRAL).bracketed}(?<={members.bracketed}))"


@cache
def normal_form(name: str, unicode: UnicodeTables) -> NormalForm:
    return NormalForm(unicode, compatibility="K" in name, compose=name.endswith("C"))


@cache
def _hangul() -> tuple[dict[str, str], dict[str, str]]:
    """Returns the decompositions and the compositions of Hangul syllables."""
    syllables, trails = list(map(chr, SYLLABLES)), ["", *map(chr, TRAILS)]
    letters = list(map("".join, product(map(chr, LEADS), map(chr, VOWELS), trails)))
    pairs = list(map("".join, product(syllables[:: len(trails)], trails)))
    pairs[:: len(trails)] = letters[:: len(trails)]  # those with no trailing consonant
    return dict(zip(syllables, letters, strict=True)), dict(zip(pairs, syllables, strict=True))
