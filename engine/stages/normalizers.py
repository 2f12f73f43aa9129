"""Normalizers rewrite the text before it is split: case, accents, unusual whitespace."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tokenloupe.engine.stages.component import Component, Rewrite
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.text.changes import TextEdit, prefix
from tokenloupe.engine.text.charset import WHITESPACE, WHITESPACE_CHARACTERS, CharSet
from tokenloupe.engine.text.charsmap import CharsMap
from tokenloupe.engine.text.doubled_start_defect import rewrite_whole
from tokenloupe.engine.text.normal_forms import normal_form
from tokenloupe.engine.text.patterns import Pattern
from tokenloupe.engine.text.pieces import AnyPieces
from tokenloupe.engine.text.unicode import UnicodeTables
from tokenloupe.engine.text.visible_text import quoted


class Normalizer(Component):
    """Normalizes each piece separately. A piece is the text between two added tokens."""

    @property
    def written_text(self) -> str:
        """The text that its config tells it to write, or an empty string."""
        return ""

    @abstractmethod
    def normalize(self, pieces: AnyPieces) -> AnyPieces: ...


def replace_each(pieces: AnyPieces, characters: CharSet, content: str) -> AnyPieces:
    return pieces.rewrite_each(characters, lambda _: content)


@dataclass(frozen=True)
class _NormalForm(Normalizer):
    unicode: UnicodeTables

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        return rewrite_whole(pieces, self._edits)

    def _edits(self, text: str) -> Iterable[TextEdit]:
        # ASCII is in every form already, so the tables are not even read for it.
        return () if text.isascii() else normal_form(type(self).__name__, self.unicode).edits(text)


class NFD(_NormalForm):
    def describe(self) -> str:
        return "Decomposes characters: é becomes e and a combining accent."


class NFC(_NormalForm):
    def describe(self) -> str:
        return "Composes a letter and its accents into one character, where Unicode has one."


class NFKD(_NormalForm):
    def describe(self) -> str:
        return "Replaces compatibility characters (ﬁ with fi), and decomposes accented letters."


class NFKC(_NormalForm):
    def describe(self) -> str:
        return "Replaces compatibility characters (ﬁ with fi), and composes accented letters."


@dataclass(frozen=True)
class Lowercase(Normalizer):
    unicode: UnicodeTables

    def describe(self) -> str:
        return "Converts the text to lowercase."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        # One character at a time, so unlike `str.lower` it has no final sigma rule.
        lower = self.unicode.map("lowercase").__getitem__
        return pieces.rewrite_each(self.unicode.has_lowercase, lower)


@dataclass(frozen=True)
class StripAccents(Normalizer):
    unicode: UnicodeTables

    def describe(self) -> str:
        return "Removes combining marks. Precomposed letters, such as é, keep their accents."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        marks = self.unicode.set("marks")
        return rewrite_whole(pieces, lambda text: (TextEdit(*at, "") for at in marks.each_in(text)))


@dataclass(frozen=True)
class Nmt(Normalizer):
    DELETED = CharSet.parse("1-8 B E-1F 7F 8F 9F")
    SPACES = CharSet.parse("9 A C D 1680 200B-200F 2028 2029 2581 FEFF FFFD")

    def describe(self) -> str:
        return "Removes control characters, and turns line breaks and invisible marks into spaces."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        return replace_each(replace_each(pieces, self.DELETED, ""), self.SPACES, " ")


@dataclass(frozen=True)
class BertNormalizer(Normalizer):
    unicode: UnicodeTables
    clean_text: bool
    handle_chinese_chars: bool
    lowercase: bool
    strip_accents: bool | None = None

    # The library's list, which skips 2B820-2B91F.
    CHINESE = CharSet.parse(
        "3400-4DBF 4E00-9FFF F900-FAFF 20000-2A6DF 2A700-2B81F 2B920-2CEAF 2F800-2FA1F"
    )
    OTHER_SPACES = WHITESPACE - CharSet.of(" ")

    @property
    def strips_accents(self) -> bool:
        return self.lowercase if self.strip_accents is None else self.strip_accents

    def describe(self) -> str:
        options = {
            "removes control characters": self.clean_text,
            "puts spaces around Chinese characters": self.handle_chinese_chars,
            "removes accents": self.strips_accents,
            "lowercases": self.lowercase,
        }
        actions = ", ".join(action for action, is_on in options.items() if is_on)
        return f"BERT's clean-up: {actions or 'every option is off'}."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        if self.clean_text:
            pieces = replace_each(pieces, self.unicode.set("bert_controls"), "")
            pieces = replace_each(pieces, self.OTHER_SPACES, " ")
        if self.handle_chinese_chars:
            pieces = pieces.pad_each(self.CHINESE)
        if self.strips_accents:
            pieces = NFD(self.unicode).normalize(pieces)
            pieces = replace_each(pieces, self.unicode.set("bert_accents"), "")
        if self.lowercase:
            pieces = Lowercase(self.unicode).normalize(pieces)
        return pieces

    def fields_causing(self, change: Rewrite) -> list[str]:
        if not change.old:
            return ["handle_chinese_chars"]
        if change.old[0] in self.unicode.set("bert_controls") or change.old[0] in self.OTHER_SPACES:
            return ["clean_text"]
        lowered = "".join(self.unicode.map("lowercase").get(each, each) for each in change.old)
        is_lowercase = lowered == change.new or self.strip_accents is None
        return ["lowercase" if is_lowercase else "strip_accents"]


@dataclass(frozen=True)
class Strip(Normalizer):
    strip_left: bool
    strip_right: bool

    def describe(self) -> str:
        if self.strip_left == self.strip_right:
            return f"Removes whitespace from {'both ends' if self.strip_left else 'neither end'}."
        return f"Removes whitespace from the {'start' if self.strip_left else 'end'}."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        return rewrite_whole(pieces, self._edits)

    def _edits(self, text: str) -> Iterator[TextEdit]:
        start, end = 0, len(text)
        if self.strip_left:
            start = len(text) - len(text.lstrip(WHITESPACE_CHARACTERS))
            yield TextEdit(0, start, "")
        if self.strip_right:
            end = max(start, len(text.rstrip(WHITESPACE_CHARACTERS)))
            yield TextEdit(end, len(text), "")

    def fields_causing(self, change: Rewrite) -> list[str]:
        return ["strip_left" if self.strip_left and change.is_leading else "strip_right"]


@dataclass(frozen=True)
class Prepend(Normalizer):
    prepend: str

    main_field = "prepend"
    can_prepend = True

    @property
    def written_text(self) -> str:
        return self.prepend

    def describe(self) -> str:
        return f"Puts {quoted(self.prepend)} before the text, and again after each added token."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.rewrite(self._edits)

    def _edits(self, text: str) -> Iterable[TextEdit]:
        if not self.prepend:  # the text stays, but the library loses the first character's offset
            return [TextEdit(0, 1, text[0], offsets_from=[-1])]
        return [prefix(self.prepend)]


@dataclass(frozen=True)
class Replace(Normalizer):
    pattern: Pattern
    content: str

    main_field = "pattern"

    @property
    def written_text(self) -> str:
        return self.content

    def describe(self) -> str:
        if not self.content:
            return f"Removes {self.pattern}."
        return f"Replaces {self.pattern} with {quoted(self.content)}."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        old = self.pattern.source
        if not self.pattern.is_regex and len(old) == 1:
            return replace_each(pieces, CharSet.single(old), self.content)
        return pieces.rewrite(
            lambda text: (TextEdit(*at, self.content) for at in self.pattern.find(text))
        )


@dataclass(frozen=True)
class Precompiled(Normalizer):
    precompiled_charsmap: CharsMap

    main_field = "precompiled_charsmap"

    def describe(self) -> str:
        return "Applies SentencePiece's character map, usually NFKC and some clean-up."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        table = self.precompiled_charsmap
        return rewrite_whole(pieces, table.edits, table.one_for_one)


@dataclass(frozen=True)
class ByteLevel(Normalizer):
    spells_bytes = True

    def describe(self) -> str:
        return "Maps each UTF-8 byte to one character: a space becomes Ġ."

    def normalize(self, pieces: AnyPieces) -> AnyPieces:
        return pieces.rewrite_each(byte_alphabet.RESPELLED, byte_alphabet.to_byte_alphabet)
