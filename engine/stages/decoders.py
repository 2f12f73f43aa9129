"""Decoders turn tokens back into text. Each takes a list of strings and returns one."""

from __future__ import annotations

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

from tokenloupe.engine.stages import normalizers
from tokenloupe.engine.stages.component import Char, Component
from tokenloupe.engine.stages.pre_tokenizers import PrependScheme
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.text.changes import Edit
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.text.visible import quoted

# In order, and inside each token: so `do` `not` is left alone, though "do not" is listed.
ENGLISH_CLEANUP = [
    *((" " + mark, mark) for mark in ".?!,"),
    (" ' ", "'"),
    (" n't", "n't"),
    (" 'm", "'m"),
    (" do not", " don't"),
    *((" " + ending, ending) for ending in ("'s", "'ve", "'re")),
]


class Decoder(Component):
    """Each piece is a token. After the last decoder, the pieces are joined with nothing between."""

    @abstractmethod
    def decode(self, tokens: Pieces) -> Pieces: ...


@dataclass(frozen=True)
class NoDecoder(Decoder):
    """What the library does when `decoder` is null."""

    def describe(self) -> str:
        return "The file has no decoder, so the tokens are joined with a space between each two."

    def decode(self, tokens: Pieces) -> Pieces:
        return tokens.rewrite_numbered(lambda index, _: [Edit(0, 0, " ")] if index else []).joined()


@dataclass(frozen=True)
class Fuse(Decoder):
    def describe(self) -> str:
        return "Joins all the tokens into one string."

    def decode(self, tokens: Pieces) -> Pieces:
        return tokens.joined()


class Replace(normalizers.Replace, Decoder):
    def decode(self, tokens: Pieces) -> Pieces:
        return self.normalize(tokens)


@dataclass(frozen=True)
class Strip(Decoder):
    content: Char
    start: int
    stop: int

    def describe(self) -> str:
        return (
            f"Removes up to {self.start} {quoted(self.content)} from the start of each string, "
            f"and up to {self.stop} from its end."
        )

    def decode(self, tokens: Pieces) -> Pieces:
        return tokens.rewrite(self._edits)

    def _edits(self, token: str) -> list[Edit]:
        start = min(self.start, len(token) - len(token.lstrip(self.content)))
        end = max(len(token) - self.stop, len(token.rstrip(self.content)), start)
        return [Edit(0, start, ""), Edit(end, len(token), "")]


@dataclass(frozen=True)
class WordPiece(Decoder):
    prefix: str
    cleanup: bool

    def describe(self) -> str:
        cleanup = ", except before punctuation" if self.cleanup else ""
        return (
            f"Attaches each token that starts with {quoted(self.prefix)} to the one before, and "
            f"puts a space before the others{cleanup}."
        )

    def decode(self, tokens: Pieces) -> Pieces:
        tokens = tokens.rewrite_numbered(self._attach)
        return _clean_up(tokens) if self.cleanup else tokens

    def _attach(self, index: int, token: str) -> Iterator[Edit]:
        if index and token.startswith(self.prefix):
            yield Edit(0, len(self.prefix), "")
        elif index:
            yield Edit(0, 0, " ")


@dataclass(frozen=True)
class Metaspace(Decoder):
    replacement: Char
    prepend_scheme: PrependScheme = "always"
    split: bool = True

    def describe(self) -> str:
        first = "" if self.prepend_scheme == "never" else ", but removes those in the first token"
        return f"Turns each {quoted(self.replacement)} into a space{first}."

    def decode(self, tokens: Pieces) -> Pieces:
        return tokens.rewrite_numbered(self._edits)

    def _edits(self, index: int, token: str) -> Iterator[Edit]:
        was_prepended = index == 0 and self.prepend_scheme != "never"
        return _replacements(token, self.replacement, "" if was_prepended else " ")


@dataclass(frozen=True)
class BPEDecoder(Decoder):
    suffix: str

    def describe(self) -> str:
        return f"Turns {quoted(self.suffix)}, which ends a word, into a space."

    def decode(self, tokens: Pieces) -> Pieces:
        last = len(tokens) - 1
        return tokens.rewrite_numbered(
            lambda index, token: _replacements(token, self.suffix, "" if index == last else " ")
        )


@dataclass(frozen=True)
class CTC(Decoder):
    pad_token: str
    word_delimiter_token: str
    cleanup: bool

    def describe(self) -> str:
        spaces = f", and turns {quoted(self.word_delimiter_token)} into a space" * self.cleanup
        return (
            f"Collapses repeats of a token into one, then removes {quoted(self.pad_token)}{spaces}."
        )

    def decode(self, tokens: Pieces) -> Pieces:
        runs = [(len(token), len(list(repeats))) for token, repeats in groupby(tokens)]
        collapsed = tokens.joined(repeats for _, repeats in runs).rewrite_numbered(
            lambda index, run: [Edit(runs[index][0], len(run), "")]
        )
        # The pad goes only now: it is what keeps the two halves of a double letter apart.
        result = _replace(collapsed, self.pad_token, "")
        if self.cleanup:
            result = _replace(_clean_up(result), self.word_delimiter_token, " ")
        return result.without_empty()


@dataclass(frozen=True)
class ByteFallback(Decoder):
    def describe(self) -> str:
        return "Reads each run of byte tokens, such as <0xC3> <0xA9>, as UTF-8."

    def decode(self, tokens: Pieces) -> Pieces:
        groups = list(self._groups(tokens))
        joined = tokens.joined(size for size, _ in groups)
        return joined.rewrite_numbered(lambda index, _: groups[index][1])

    @staticmethod
    def _groups(tokens: Pieces) -> Iterator[tuple[int, Iterable[Edit]]]:
        """For each string of the result: how many tokens go into it, and the edits that make it."""
        values = map(byte_alphabet.read_byte_token, tokens)
        for is_bytes, group in groupby(values, key=lambda value: value is not None):
            run = list(group)
            data = bytes(value or 0 for value in run)
            if not is_bytes:
                yield from [(1, ())] * len(run)
            elif data.decode(errors="ignore").encode() == data:
                width = len("<0x00>")
                found = byte_alphabet.characters(data, ascii_too=True)
                yield len(run), [Edit(start * width, end * width, new) for start, end, new in found]
            else:  # one bad byte spoils the whole run
                yield from [(1, [Edit(0, len("<0x00>"), "\ufffd")])] * len(run)


@dataclass(frozen=True)
class ByteLevel(Decoder):
    add_prefix_space: bool  # all three are in the file, and none affects decoding
    trim_offsets: bool
    use_regex: bool = True

    def describe(self) -> str:
        return "Turns each letter back into its byte (Ġ into a space), and reads them as UTF-8."

    def decode(self, tokens: Pieces) -> Pieces:
        return tokens.rewrite(self._as_bytes).joined().rewrite(self._as_characters)

    @staticmethod
    def _as_characters(escaped: str) -> Iterator[Edit]:
        data = escaped.encode("ascii", "surrogateescape")
        return (Edit(*found) for found in byte_alphabet.characters(data))

    @staticmethod
    def _as_bytes(token: str) -> Iterator[Edit]:
        """Bytes are held as surrogate escapes. A token outside the alphabet gives its UTF-8."""
        if token.isascii():
            return
        in_alphabet = byte_alphabet.read(token) is not None
        for at, letter in enumerate(token):
            if not letter.isascii():
                data = bytes([byte_alphabet.BYTE_OF[letter]]) if in_alphabet else letter.encode()
                yield Edit(at, at + 1, data.decode("ascii", "surrogateescape"))


def _replacements(token: str, old: str, new: str) -> Iterator[Edit]:
    if old in token:
        for match in re.finditer(re.escape(old), token):
            yield Edit(*match.span(), new)


def _replace(tokens: Pieces, old: str, new: str) -> Pieces:
    if old not in tokens.text:
        return tokens
    return tokens.rewrite(lambda token: _replacements(token, old, new))


def _clean_up(tokens: Pieces) -> Pieces:
    for old, new in ENGLISH_CLEANUP:
        tokens = _replace(tokens, old, new)
    return tokens
