"""`Tokenizer`: loads a tokenizer.json, and encodes, decodes and traces with it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass, replace
from operator import index
from os import PathLike
from typing import Any

from tokenloupe.engine import gc_pause, runner
from tokenloupe.engine.errors import Note, TokenizerError
from tokenloupe.engine.limits import MAX_TEXT_CHARACTERS
from tokenloupe.engine.schema import document, parsing
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.schema.pipeline_reader import read_pipeline
from tokenloupe.engine.text.bulk_lists import pick, true_indexes
from tokenloupe.engine.text.byte_alphabet import ensure_byte_alphabet
from tokenloupe.engine.text.dialect import Dialect
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.steps import Step, TextStep
from tokenloupe.engine.trace.traces import DecodeTrace, StepError, Trace

MIN_UNTRACKED_CHARACTERS = 1000  # a shorter text gains little, and its spans are often read


@dataclass(frozen=True)
class LoadedBy:
    """How transformers built a tokenizer."""

    version: str
    tokenizers_version: str
    class_name: str
    split_special_tokens: bool  # a tokenizer.json has no way to say this
    cleans_up_spaces: bool  # the document's last decoders do it
    decodes_normalized: bool  # an added token's normalized form; tokenizers 0.22 gives its content
    own_methods: tuple[str, ...]  # which the class overrides, and Tokenloupe does not run

    def __str__(self) -> str:
        return f"{self.class_name} of transformers {self.version}"

    def apply(self, pipeline: Pipeline) -> Pipeline:
        """Returns the pipeline with what its document cannot say."""
        split, added = self.split_special_tokens, copy(pipeline.added)
        raw, normalized = (
            [replace(s, component=replace(s.component, split_special_tokens=split)) for s in steps]
            for steps in (pipeline.raw_added_tokens, pipeline.normalized_added_tokens)
        )
        if not self.decodes_normalized:
            added.spellings = {token_id: token.content for token_id, token in added.tokens.items()}
        return replace(
            pipeline, raw_added_tokens=raw, normalized_added_tokens=normalized, added=added
        )


class Tokenizer:
    """A loaded tokenizer.json. It is immutable, so threads can share it, and it pickles."""

    def __init__(
        self,
        source: document.Json,
        notes: Sequence[Note] = (),
        parent: Pipeline | None = None,
        dialect: Dialect | None = None,
        loaded_by: LoadedBy | None = None,
    ) -> None:
        """Use `from_file`, `from_bytes`, `from_str` or `from_pretrained`."""
        self.document = source
        self.pipeline = read_pipeline(source, parent, dialect)
        self.loaded_by = loaded_by
        if loaded_by:
            self.pipeline = loaded_by.apply(self.pipeline)
        self.notes = (*notes, *self.pipeline.notes)

    @classmethod
    @gc_pause.paused()
    def from_str(cls, text: str) -> Tokenizer:
        return cls(*parsing.parse_text(text))

    @classmethod
    @gc_pause.paused()
    def from_bytes(cls, data: bytes) -> Tokenizer:
        return cls(*parsing.parse_bytes(data))

    @classmethod
    def from_file(cls, path: str | PathLike[str]) -> Tokenizer:
        """Loads a tokenizer.json or a file of another format, or the one in a model folder."""
        from tokenloupe.engine.folder import (  # late: it imports this module
            ModelFolder,
            OnDisk,
            read_files,
        )

        return ModelFolder.open(read_files(OnDisk(path), tokenizer_only=True)).tokenizer

    @classmethod
    def from_pretrained(
        cls, repo_id: str, revision: str | None = None, subfolder: str | None = None
    ) -> Tokenizer:
        """Loads the tokenizer.json of a repository on the Hugging Face Hub."""
        from tokenloupe.engine.folder import ModelFolder, OnHub, read_files

        source = OnHub(repo_id, revision, subfolder)
        return ModelFolder.open(read_files(source, tokenizer_only=True)).tokenizer

    def patched(self, patch: Iterable[Mapping[str, Any]]) -> Tokenizer:
        """Returns a copy with an RFC 6902 patch applied. Unchanged tables are shared."""
        variant = parsing.patched(self.document, patch)
        return Tokenizer(variant, parent=self.pipeline, loaded_by=self.loaded_by)

    def to_str(self, pretty: bool = False) -> str:
        """Returns the JSON, with its original key order, unknown fields and digits."""
        return document.write(self.document, pretty=pretty)

    @gc_pause.loading()
    def encode(
        self,
        text: str | Sequence[str],
        pair: str | Sequence[str] | None = None,
        add_special_tokens: bool = True,
        *,
        is_pretokenized: bool = False,
    ) -> Encoding:
        """With `is_pretokenized`, the text and the pair are each a list of words."""
        texts: list[Any] = [text, pair]
        try:
            if is_pretokenized:
                words = [_checked_words(each) for each in texts[: 1 + (pair is not None)]]
                return runner.encode_words(self.pipeline, words, add_special_tokens)
            check_texts(*texts)
            is_long = pair is None and len(text) >= MIN_UNTRACKED_CHARACTERS
            if is_long and (
                fast := runner.encode_untracked(self.pipeline, texts[0], add_special_tokens)
            ):
                return fast
            return runner.encode(self.pipeline, texts[0], texts[1], add_special_tokens, [])
        except StepError as failure:
            raise failure.error from None

    @gc_pause.paused()
    def trace(
        self,
        text: str,
        pair: str | None = None,
        add_special_tokens: bool = True,
        *,
        skip_special_tokens: bool = True,
    ) -> Trace:
        """Encodes, decodes, and records every step. A step's failure is stored in `error`."""
        check_texts(text, pair)
        steps: list[Step] = []
        encoding = decoding = failure = None
        try:
            encoding = runner.encode(self.pipeline, text, pair, add_special_tokens, steps)
            decoding = self.trace_decode(encoding.ids, skip_special_tokens)
            steps += decoding.steps
        except StepError as caught:
            failure = caught.with_traceback(None)
        return Trace(
            text=text,
            pair=pair,
            add_special_tokens=add_special_tokens,
            steps=tuple(steps),
            encoding=encoding,
            decoding=decoding,
            failure=failure,
            model=self.pipeline.model.component,
            byte_level=self.pipeline.byte_level,
        )

    def decode(self, ids: Iterable[int], skip_special_tokens: bool = True) -> str:
        decoding = self.trace_decode(ids, skip_special_tokens)
        if decoding.error:
            raise decoding.error
        return decoding.decoded or ""

    @gc_pause.paused()
    def trace_decode(self, ids: Iterable[int], skip_special_tokens: bool = True) -> DecodeTrace:
        ids = _checked_ids(ids)
        is_special = self.pipeline.added.is_special
        known = {token_id: self.id_to_token(token_id) for token_id in set(ids)}
        decodable = {
            token_id: self.pipeline.for_decoder(token_id, token)
            for token_id, token in known.items()
            if token is not None and not (skip_special_tokens and is_special(token_id, token))
        }
        used = true_indexes(map(decodable.__contains__, ids))
        steps: list[Step] = []
        decoded = failure = None
        try:
            pieces = Pieces.from_tokens(list(map(decodable.__getitem__, pick(ids, used))), used)
            decoded = runner.decode(self.pipeline, pieces, steps)
        except TokenizerError as error:
            failure = StepError(error.under("/decoder"))
        except StepError as caught:
            failure = caught.with_traceback(None)
        return DecodeTrace(
            ids=ids,
            skip_special_tokens=skip_special_tokens,
            steps=tuple(step for step in steps if isinstance(step, TextStep)),
            decoded=decoded,
            failure=failure,
            tokens=list(map(known.get, ids)),
            used=used,
            byte_level=self.pipeline.byte_level,
        )

    def token_to_id(self, token: str) -> int | None:
        return self.pipeline.added.ids.get(token, self.pipeline.vocabulary.ids.get(token))

    def id_to_token(self, id: int) -> str | None:
        return self.pipeline.id_to_token(id)

    def get_vocab(self, with_added_tokens: bool = True) -> dict[str, int]:
        added = self.pipeline.added.ids if with_added_tokens else {}
        ids = self.pipeline.model.component.vocab.ids
        if self.pipeline.decodes_bytes:  # of two entries for the same bytes, the higher ID shows
            ids = {
                ensure_byte_alphabet(entry): ids[entry]
                for entry in sorted(ids, key=ids.__getitem__)
            }
        return {**ids, **added}


def check_texts(text: str, pair: str | None) -> None:
    for each in [text] if pair is None else [text, pair]:
        if not isinstance(each, str):
            raise TokenizerError(f"A text must be a str, not {type(each).__name__}.")
        if len(each) > MAX_TEXT_CHARACTERS:
            raise TokenizerError(
                f"The text has {len(each):,} characters, and Tokenloupe's limit is "
                f"{MAX_TEXT_CHARACTERS:,}. Use a part of it."
            )
        if half := document.lone_surrogate(each):
            raise TokenizerError(
                f"Character {half.start():,} of the text is U+{ord(half[0]):04X}, half of a "
                "surrogate pair, which the library refuses too. Remove it, or add its other half."
            )


def _checked_words(words: Any) -> Sequence[str]:
    if not isinstance(words, list | tuple) or not all(isinstance(word, str) for word in words):
        raise TokenizerError("With is_pretokenized, a text must be a list of str.")
    check_texts("".join(words), None)
    return words


def _checked_ids(values: Iterable[Any]) -> list[int]:
    ids = list(values)
    if set(map(type, ids)) == {int} and min(ids) >= 0 and max(ids) < 2**32:
        return ids
    return list(map(_checked_id, ids))


def _checked_id(value: Any) -> int:
    with suppress(TypeError):
        if 0 <= index(value) < 2**32:
            return index(value)
    message = f"{value!r:.40} is not an ID: expected a whole number from 0 to 4294967295."
    raise TokenizerError(message)
