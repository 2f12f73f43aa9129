"""Reads a whole document into the components of a pipeline."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from tokenloupe.engine.errors import Note, NoteKind, TokenizerError
from tokenloupe.engine.schema import slots
from tokenloupe.engine.schema.component_reader import ComponentReader, Labeled, with_label
from tokenloupe.engine.schema.document import Json, brief_json, child
from tokenloupe.engine.schema.field_reader import did_you_mean, gather, missing_field, wrong_value
from tokenloupe.engine.schema.layout2.conversion import converted
from tokenloupe.engine.schema.layout2.refusals import refusals
from tokenloupe.engine.schema.model_tables import ModelTables
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages.added_tokens import FLAGS, AddedToken, AddedTokens, AddedVocabulary
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.stages.decoders import NoDecoder
from tokenloupe.engine.stages.normalizers import Normalizer
from tokenloupe.engine.stages.padding import Padding
from tokenloupe.engine.stages.truncation import Truncation
from tokenloupe.engine.text.dialect import LAYOUT_1, LAYOUT_2, Dialect
from tokenloupe.engine.text.patterns import time_budget
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.trace.steps import Stage

TOP_LEVEL_KEYS = [
    *("version", "added_tokens", "normalizer", "pre_tokenizer", "model"),
    *("truncation", "post_processor", "padding", "decoder"),
]
LAYOUT_2_KEYS = [*TOP_LEVEL_KEYS, "piece_normalizer", "role_to_token"]
_TOKEN_TYPES = {"id": int, "content": str, **dict.fromkeys(FLAGS, bool)}


def read_pipeline(
    document: Json, parent: Pipeline | None = None, dialect: Dialect | None = None
) -> Pipeline:
    """Builds the pipeline, reusing the tables of `parent` if the document is a patch of it.

    `dialect` overrides the one that the document's "version" selects.
    """
    if not isinstance(document, dict):
        raise wrong_value(document, 'a JSON object with a "model"', "")
    stated = _stated_dialect(document)
    pipeline = _read_components(document, parent, dialect or stated, stated)
    if pipeline.dialect is LAYOUT_1:
        return pipeline
    notes = [*pipeline.notes, *refusals(pipeline, document)]
    return converted(replace(pipeline, notes=notes), document)


def _read_components(
    document: Json, parent: Pipeline | None, dialect: Dialect, stated: Dialect
) -> Pipeline:
    keys = LAYOUT_2_KEYS if stated is LAYOUT_2 else TOP_LEVEL_KEYS
    tables = ModelTables(parent.tables if parent else None)
    reader = ComponentReader(dialect, tables, stated)

    def components(slot: slots.Slot) -> list[Labeled[Any]]:
        value = document.get(slot.stage) if slot.stage in keys else None
        if value is None and slot is slots.MODEL:
            raise missing_field("model", "an object", set(document) - set(keys), "")
        return [] if value is None else reader.read(slot, value, f"/{slot.stage}")

    def setting(kind: type[Component], stage: Stage) -> list[Labeled[Any]]:
        value = document.get(stage)
        return [] if value is None else [reader.build(kind, stage, value, f"/{stage}")]

    listed = document.get("added_tokens", [])
    roles = document.get("role_to_token") if "role_to_token" in keys else None
    readers: dict[str, Callable[[], Any]] = {
        "tokens": partial(_read_added_tokens, reader, listed),
        "normalizers": partial(components, slots.NORMALIZER),
        "piece_normalizers": partial(components, slots.PIECE_NORMALIZER),
        "pre_tokenizers": partial(components, slots.PRE_TOKENIZER),
        "model": partial(components, slots.MODEL),
        "truncation": partial(setting, Truncation, "truncation"),
        "post_processors": partial(components, slots.POST_PROCESSOR),
        "padding": partial(setting, Padding, "padding"),
        "decoders": partial(components, slots.DECODER),
        "roles": partial(reader.fields.read, Mapping[str, str] | None, roles, "/role_to_token"),
    }
    parts = dict(zip(readers, gather(readers.values()), strict=True))
    tokens, [model], _ = map(parts.pop, ("tokens", "model", "roles"))
    tables.forget_parent()
    if document.get("decoder") is None:
        parts["decoders"] = [
            with_label(NoDecoder(), "decoder", "/decoder", None, name="No decoder")
        ]
    normalize = partial(normalize_each, parts["normalizers"], dialect)
    added = AddedVocabulary(tokens, model.component.vocab, normalize, dialect)

    def search(*, normalized: bool) -> list[Labeled[AddedTokens]]:
        finder = added.finder(normalized=normalized)
        entries = [entry for entry in listed if entry["normalized"] == normalized]
        return (
            [with_label(finder, "added_tokens", "/added_tokens", entries)] if finder.tokens else []
        )

    return Pipeline(
        raw_added_tokens=search(normalized=False),
        normalized_added_tokens=search(normalized=True),
        model=model,
        **parts,
        added=added,
        has_post_processor=document.get("post_processor") is not None,
        dialect=dialect,
        tables=tables,
        notes=[*_unknown_key_notes(document, keys), *reader.notes],
    )


def _read_added_tokens(reader: ComponentReader, listed: Json) -> Sequence[AddedToken]:
    """Builds well-formed entries directly: a file can have thousands, read again at each patch."""
    if type(listed) is list and all(map(_is_plain_token, listed)):
        return [AddedToken(**entry) for entry in listed]
    tokens: Sequence[AddedToken] = reader.fields.read(Sequence[AddedToken], listed, "/added_tokens")
    return tokens


def _is_plain_token(entry: Json) -> bool:
    types = {key: type(value) for key, value in entry.items()} if type(entry) is dict else None
    return types == _TOKEN_TYPES and 0 <= entry["id"] < 2**32


def _stated_dialect(document: Json) -> Dialect:
    version = document.get("version", LAYOUT_1.layout)
    for dialect in (LAYOUT_1, LAYOUT_2):
        if version == dialect.layout:
            return dialect
    raise wrong_value(version, '"1.0" or "2.0"', "/version")


def _unknown_key_notes(document: Json, keys: Sequence[str]) -> Iterator[Note]:
    for key in document:
        if key not in keys:
            advice = ' It needs "version": "2.0".' if key in LAYOUT_2_KEYS else ""
            yield Note(
                child("", key),
                f"The key {brief_json(key)} is not part of the format, and was ignored. "
                f"The library "
                f"refuses a file that has it.{advice or did_you_mean(key, keys)}",
                NoteKind.UNKNOWN_KEY,
                is_refused=True,
            )


def normalize_each(
    normalizers: Sequence[Labeled[Normalizer]], dialect: Dialect, contents: Sequence[str]
) -> list[str]:
    """Normalizes many strings in one pass, each as a separate piece."""
    pieces = Pieces.from_strings(contents, has_offsets=dialect.reports_offsets)
    non_empty = list(range(len(contents)))
    for each in normalizers:
        try:
            with time_budget(len(pieces.text)):
                pieces = each.component.normalize(pieces)
        except TokenizerError as error:
            raise error.under(each.label.pointer) from None
        non_empty = [index for index, text in zip(non_empty, pieces, strict=True) if text]
        pieces = pieces.without_empty()
    forms = dict(zip(non_empty, pieces, strict=True))
    return [forms.get(index, "") for index in range(len(contents))]
