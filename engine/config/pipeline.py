"""Reads a whole document into the components of a pipeline."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from tokenloupe.engine.config import slots
from tokenloupe.engine.config.components import ComponentReader, Placed, place
from tokenloupe.engine.config.document import Json, child, found
from tokenloupe.engine.config.fields import did_you_mean, gather, misfit, missing
from tokenloupe.engine.config.tables import Tables
from tokenloupe.engine.errors import Remark, TokenizerError
from tokenloupe.engine.stages.added_tokens import AddedToken, AddedTokens, AddedVocabulary
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.stages.decoders import Decoder, NoDecoder
from tokenloupe.engine.stages.models import Model
from tokenloupe.engine.stages.normalizers import Normalizer
from tokenloupe.engine.stages.padding import Padding
from tokenloupe.engine.stages.post_processors import PostProcessor
from tokenloupe.engine.stages.pre_tokenizers import PreTokenizer
from tokenloupe.engine.stages.truncation import Truncation
from tokenloupe.engine.text.dialect import LAYOUT_1, Dialect
from tokenloupe.engine.text.patterns import time_budget
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.steps import Stage

TOP_LEVEL_KEYS = [
    *("version", "added_tokens", "normalizer", "pre_tokenizer", "model"),
    *("truncation", "post_processor", "padding", "decoder"),
]


@dataclass(frozen=True)
class Pipeline:
    """The components in the order in which they run. An absent one is an empty list."""

    raw_added_tokens: Sequence[Placed[AddedTokens]]
    normalizers: Sequence[Placed[Normalizer]]
    normalized_added_tokens: Sequence[Placed[AddedTokens]]
    pre_tokenizers: Sequence[Placed[PreTokenizer]]
    model: Placed[Model]
    truncation: Sequence[Placed[Truncation]]
    post_processors: Sequence[Placed[PostProcessor]]
    padding: Sequence[Placed[Padding]]
    decoders: Sequence[Placed[Decoder]]

    added: AddedVocabulary
    has_post_processor: bool  # an empty Sequence counts
    dialect: Dialect
    tables: Tables
    notes: Sequence[Remark]

    @property
    def byte_level(self) -> bool:
        """Whether the vocabulary is spelled in GPT-2's byte alphabet."""
        return any(p.label.spells_bytes for p in self.normalizers) or any(
            p.label.spells_bytes for p in self.pre_tokenizers
        )


def read_pipeline(document: Json, parent: Pipeline | None = None) -> Pipeline:
    """`parent` is the pipeline that this document is a patch of; their tables are shared."""
    if not isinstance(document, dict):
        raise misfit(document, 'a JSON object with a "model"', "")
    dialect = _dialect(document)
    tables = Tables(parent.tables if parent else None)
    reader = ComponentReader(dialect, tables)

    def components(slot: slots.Slot) -> list[Placed[Any]]:
        value = document.get(slot.stage)
        if value is None and slot is slots.MODEL:
            raise missing("model", "an object", set(document) - set(TOP_LEVEL_KEYS), "")
        return [] if value is None else reader.read(slot, value, f"/{slot.stage}")

    def setting(kind: type[Component], stage: Stage) -> list[Placed[Any]]:
        if (value := document.get(stage)) is None:
            return []
        return [place(reader.fields.build(kind, value, f"/{stage}"), stage, f"/{stage}", value)]

    listed = document.get("added_tokens", [])
    tokens, normalizers, pre_tokenizers, [model], truncation, processors, padding, decoders = (
        gather(
            [
                partial(reader.fields.read, Sequence[AddedToken], listed, "/added_tokens"),
                partial(components, slots.NORMALIZER),
                partial(components, slots.PRE_TOKENIZER),
                partial(components, slots.MODEL),
                partial(setting, Truncation, "truncation"),
                partial(components, slots.POST_PROCESSOR),
                partial(setting, Padding, "padding"),
                partial(components, slots.DECODER),
            ]
        )
    )
    tables.forget_parent()
    if document.get("decoder") is None:
        decoders = [place(NoDecoder(), "decoder", "/decoder", None, name="No decoder")]
    added = AddedVocabulary(tokens, model.component.vocab, partial(_normalize, normalizers))

    def search(*, normalized: bool) -> list[Placed[AddedTokens]]:
        finder = added.finder(normalized=normalized, unicode=dialect.unicode)
        entries = [entry for entry in listed if entry["normalized"] == normalized]
        return [place(finder, "added_tokens", "/added_tokens", entries)] if finder.tokens else []

    return Pipeline(
        raw_added_tokens=search(normalized=False),
        normalizers=normalizers,
        normalized_added_tokens=search(normalized=True),
        pre_tokenizers=pre_tokenizers,
        model=model,
        truncation=truncation,
        post_processors=processors,
        padding=padding,
        decoders=decoders,
        added=added,
        has_post_processor=document.get("post_processor") is not None,
        dialect=dialect,
        tables=tables,
        notes=[*_unknown_key_notes(document), *reader.notes],
    )


def _dialect(document: Json) -> Dialect:
    version = document.get("version", LAYOUT_1.layout)
    if version == "2.0":
        raise TokenizerError(
            "This file is in layout 2.0, as tokenizers 1.0 saves it. Tokenloupe reads only layout "
            "1.0: bring the file as it was published, or as tokenizers 0.23 saves it.",
            "/version",
        )
    if version != LAYOUT_1.layout:
        raise misfit(version, '"1.0", the only layout that Tokenloupe reads', "/version")
    return LAYOUT_1


def _unknown_key_notes(document: Json) -> list[Remark]:
    return [
        Remark(
            child("", key),
            f"The key {found(key)} is not part of the format, and was ignored. The library refuses "
            f"a file that has it.{did_you_mean(key, TOP_LEVEL_KEYS)}",
        )
        for key in document
        if key not in TOP_LEVEL_KEYS
    ]


def _normalize(normalizers: Sequence[Placed[Normalizer]], contents: Sequence[str]) -> list[str]:
    """All at once, each content as a piece of its own."""
    pieces = Pieces.from_tokens(contents, range(len(contents)))
    alive = list(range(len(contents)))
    for each in normalizers:
        try:
            with time_budget(len(pieces.text)):
                pieces = each.component.normalize(pieces)
        except TokenizerError as error:
            raise error.under(each.label.pointer) from None
        alive = [index for index, text in zip(alive, pieces, strict=True) if text]
        pieces = pieces.without_empty()
    forms = dict(zip(alive, pieces, strict=True))
    return [forms.get(index, "") for index in range(len(contents))]
