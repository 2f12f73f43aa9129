"""Decoders turn tokens back into text. Each takes a list of strings and returns one."""

import re
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, groupby, repeat
from operator import is_not
from typing import ClassVar

from tokenloupe.engine.stages import normalizers
from tokenloupe.engine.stages.component import Char, Component, Rewrite
from tokenloupe.engine.stages.pre_tokenizers import PrependScheme
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.text.changes import TextEdit, prefix
from tokenloupe.engine.text.patterns import time_budget
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.text.visible_text import quoted

# In order, and inside each token: so `do` `not` is left alone, though "do not" is listed.
SPACED_PUNCTUATION = re.compile(" ([.?!,])")
ENGLISH_CLEANUP = [
    (" ' ", "'"),
    (" n't", "n't"),
    (" 'm", "'m"),
    (" do not", " don't"),
    *((" " + ending, ending) for ending in ("'s", "'ve", "'re")),
]
MAX_CACHED_TOKENS = 2**16


class Decoder(Component):
    """Each piece is a token. After the last decoder, the pieces are joined with nothing between."""

    # Whether each token gives one string, which depends only on it and on whether it is the first.
    is_token_wise: ClassVar[bool] = False

    @abstractmethod
    def decode(self, tokens: Pieces) -> Pieces: ...

    def decode_strings(self, tokens: Sequence[str]) -> Sequence[str]:
        """Gives the strings that `decode` gives. The common decoders do so without positions."""
        with time_budget(sum(map(len, tokens))):
            return list(self.decode(Pieces.from_tokens(tokens, range(len(tokens)))))


@dataclass(frozen=True)
class NoDecoder(Decoder):
    """What the library does when `decoder` is null."""

    def describe(self) -> str:
        return "With no decoder, the tokens are joined with spaces."

    def decode(self, tokens: Pieces) -> Pieces:
        spaced = tokens.rewrite_by(_is_first(), lambda first, _: [] if first else [prefix(" ")])
        return spaced.joined()

    def decode_strings(self, tokens: Sequence[str]) -> Sequence[str]:
        return [" ".join(tokens)]


@dataclass(frozen=True)
class Fuse(Decoder):
    def describe(self) -> str:
        return "Joins all the tokens into one string."

    def decode(self, tokens: Pieces) -> Pieces:
        return tokens.joined()

    def decode_strings(self, tokens: Sequence[str]) -> Sequence[str]:
        return ["".join(tokens)]


class Replace(normalizers.Replace, Decoder):
    def decode(self, tokens: Pieces) -> Pieces:
        return self.normalize(tokens)

    def decode_strings(self, tokens: Sequence[str]) -> Sequence[str]:
        old, new = self.pattern.source, self.content
        if self.pattern.is_regex or len(new) > len(old) or not old:
            return super().decode_strings(tokens)
        return [token.replace(old, new) for token in tokens]


@dataclass(frozen=True)
class Strip(Decoder):
    content: Char
    start: int
    stop: int

    main_field = "content"

    def describe(self) -> str:
        noun = "space" if self.content == " " else quoted(self.content)
        amounts = [
            f"one {side} {noun}" if number == 1 else f"up to {number} {side} {noun}s"
            for side, number in (("leading", self.start), ("trailing", self.stop))
            if number
        ]
        return f"Removes {' and '.join(amounts) or 'nothing'}."

    def decode(self, tokens: Pieces) -> Pieces:
        return tokens.rewrite(self._edits)

    def decode_strings(self, tokens: Sequence[str]) -> Sequence[str]:
        return [token[slice(*self._kept(token))] for token in tokens]

    def _edits(self, token: str) -> list[TextEdit]:
        start, end = self._kept(token)
        return [TextEdit(0, start, ""), TextEdit(end, len(token), "")]

    def _kept(self, token: str) -> tuple[int, int]:
        start = min(self.start, len(token) - len(token.lstrip(self.content)))
        return start, max(len(token) - self.stop, len(token.rstrip(self.content)), start)


@dataclass(frozen=True)
class WordPiece(Decoder):
    prefix: str
    cleanup: bool

    is_token_wise = True

    def describe(self) -> str:
        cleanup = " (not before punctuation)" if self.cleanup else ""
        return f"Joins tokens with spaces{cleanup}; attaches those with {quoted(self.prefix)}."

    def decode(self, tokens: Pieces) -> Pieces:
        tokens = tokens.rewrite_by(_is_first(), self._attach)
        return _clean_up(tokens) if self.cleanup else tokens

    def decode_strings(self, tokens: Sequence[str]) -> Sequence[str]:
        size = len(self.prefix)
        later = (each[size:] if each.startswith(self.prefix) else f" {each}" for each in tokens[1:])
        attached = [*tokens[:1], *later]
        return list(map(_cleaned_up, attached)) if self.cleanup else attached

    def _attach(self, is_first: bool, token: str) -> Iterator[TextEdit]:
        if not is_first:
            continues_word = token.startswith(self.prefix)
            yield TextEdit(0, len(self.prefix), "") if continues_word else prefix(" ")

    def fields_causing(self, change: Rewrite) -> list[str]:
        return ["prefix" if change.old in self.prefix else "cleanup"] if change.old else []


@dataclass(frozen=True)
class Metaspace(Decoder):
    replacement: Char
    prepend_scheme: PrependScheme = "always"
    split: bool = True

    is_token_wise = True

    def describe(self) -> str:
        first = "" if self.prepend_scheme == "never" else ", but removes those in the first token"
        return f"Turns each {quoted(self.replacement)} into a space{first}."

    def decode(self, tokens: Pieces) -> Pieces:
        return tokens.rewrite_by(_is_first(), self._edits)

    def decode_strings(self, tokens: Sequence[str]) -> Sequence[str]:
        spaced = [token.replace(self.replacement, " ") for token in tokens]
        if tokens and self.prepend_scheme != "never":
            spaced[0] = tokens[0].replace(self.replacement, "")
        return spaced

    def _edits(self, is_first: bool, token: str) -> Iterator[TextEdit]:
        was_prepended = is_first and self.prepend_scheme != "never"
        return _replacements(token, self.replacement, "" if was_prepended else " ")

    def fields_causing(self, change: Rewrite) -> list[str]:
        return ["replacement" if change.old and change.new else "prepend_scheme"]


@dataclass(frozen=True)
class BPEDecoder(Decoder):
    suffix: str

    main_field = "suffix"

    def describe(self) -> str:
        return f"Turns {quoted(self.suffix)}, which ends a word, into a space."

    def decode(self, tokens: Pieces) -> Pieces:
        endings = [" "] * (len(tokens) - 1) + [""]
        return tokens.rewrite_by(endings, lambda new, token: _replacements(token, self.suffix, new))


@dataclass(frozen=True)
class CTC(Decoder):
    pad_token: str
    word_delimiter_token: str
    cleanup: bool

    def describe(self) -> str:
        spaces = f", and turns {quoted(self.word_delimiter_token)} into a space"
        removal = f"removes {quoted(self.pad_token)}{spaces if self.cleanup else ''}"
        return f"Collapses repeated tokens, then {removal}."

    def decode(self, tokens: Pieces) -> Pieces:
        runs = [(len(token), len(list(repeats))) for token, repeats in groupby(tokens)]
        collapsed = tokens.joined(repeats for _, repeats in runs).rewrite_by(
            (length for length, _ in runs), lambda length, run: [TextEdit(length, len(run), "")]
        )
        # The pad is removed only now, because it separates the halves of a double letter.
        result = _replace(collapsed, self.pad_token, "")
        if self.cleanup:
            result = _replace(_clean_up(result), self.word_delimiter_token, " ")
        return result.without_empty()

    def fields_causing(self, change: Rewrite) -> list[str]:
        if self.pad_token and any(self.pad_token in token for token in change.tokens):
            return ["pad_token"]
        return ["word_delimiter_token"] if change.new else []


@dataclass(frozen=True)
class ByteFallback(Decoder):
    def describe(self) -> str:
        return "Decodes each run of byte tokens, such as <0xC3> <0xA9>, as UTF-8."

    def decode(self, tokens: Pieces) -> Pieces:
        sizes: list[int] = []  # for each string of the result: how many tokens go into it
        contents: list[bytes] = []
        values = tokens.once_each(list(tokens), byte_alphabet.read_byte_token, lambda _: None)
        for is_bytes, group in groupby(values, key=partial(is_not, None)):
            run = list(group)
            data = bytes(value or 0 for value in run) if is_bytes else b""
            if data and data.decode(errors="ignore").encode() == data:
                sizes.append(len(run))
                contents.append(data)
            else:  # plain tokens stay apart, and one invalid byte invalidates the whole run
                sizes += [1] * len(run)
                contents += [b"\xff" if is_bytes else b""] * len(run)
        return tokens.joined(sizes).rewrite_by(contents, self._edits)

    def decode_strings(self, tokens: Sequence[str]) -> Sequence[str]:
        if "<0x" not in "".join(tokens):
            return tokens
        strings: list[str] = []
        for is_bytes, run in groupby(tokens, key=lambda token: _byte_of(token) is not None):
            if not is_bytes:
                strings += run
                continue
            data = bytes(_byte_of(token) or 0 for token in run)
            text = data.decode(errors="ignore")
            strings += [text] if text.encode() == data else "\ufffd" * len(data)
        return strings

    @staticmethod
    def _edits(data: bytes, _: str) -> list[TextEdit]:
        width, found = len("<0x00>"), byte_alphabet.byte_characters(data, ascii_too=True)
        return [TextEdit(start * width, end * width, new) for start, end, new in found]


@dataclass(frozen=True)
class ByteLevel(Decoder):
    add_prefix_space: bool  # all three are in the file, and none affects decoding
    trim_offsets: bool
    use_regex: bool = True

    def describe(self) -> str:
        return "Maps each character back to its byte (Ġ to a space), and decodes as UTF-8."

    def decode(self, tokens: Pieces) -> Pieces:
        return tokens.rewrite(self._as_bytes).joined().rewrite(self._as_characters)

    def decode_strings(self, tokens: Sequence[str]) -> Sequence[str]:
        return [b"".join(map(self.bytes_of, tokens)).decode(errors="replace")]

    @staticmethod
    def bytes_of(token: str) -> bytes:
        return byte_alphabet.read_bytes(token) or token.encode()

    @staticmethod
    def _as_characters(escaped: str) -> Iterator[TextEdit]:
        data = escaped.encode("ascii", "surrogateescape")
        return (TextEdit(*found) for found in byte_alphabet.byte_characters(data))

    @staticmethod
    def _as_bytes(token: str) -> Iterator[TextEdit]:
        """Maps a token to bytes, as surrogate escapes. One outside the alphabet gives its UTF-8."""
        if token.isascii():
            return
        in_alphabet = byte_alphabet.read_bytes(token) is not None
        for at, letter in enumerate(token):
            if not letter.isascii():
                data = bytes([byte_alphabet.BYTE_OF[letter]]) if in_alphabet else letter.encode()
                yield TextEdit(at, at + 1, data.decode("ascii", "surrogateescape"))


def _is_first() -> Iterator[bool]:
    return chain([True], repeat(False))


def _replacements(token: str, old: str, new: str) -> Iterator[TextEdit]:
    if old in token:
        for match in re.finditer(re.escape(old), token):
            yield TextEdit(*match.span(), new)


def _replace(tokens: Pieces, old: str, new: str) -> Pieces:
    if old not in tokens.text:
        return tokens
    return tokens.rewrite(lambda token: _replacements(token, old, new))


def _clean_up(tokens: Pieces) -> Pieces:
    if SPACED_PUNCTUATION.search(tokens.text):
        find = SPACED_PUNCTUATION.finditer
        tokens = tokens.rewrite(lambda token: (TextEdit(*m.span(), m[1]) for m in find(token)))
    for old, new in ENGLISH_CLEANUP:
        tokens = _replace(tokens, old, new)
    return tokens


def _cleaned_up(token: str) -> str:
    token = SPACED_PUNCTUATION.sub(r"\1", token)
    for old, new in ENGLISH_CLEANUP:
        token = token.replace(old, new)
    return token


_byte_of = lru_cache(MAX_CACHED_TOKENS)(byte_alphabet.read_byte_token)
