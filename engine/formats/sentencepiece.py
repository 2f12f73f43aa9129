"""SentencePiece models: Unigram, BPE, char and word."""

from __future__ import annotations

import runpy
from collections.abc import Sequence
from functools import cache
from importlib.metadata import distribution
from typing import Any

from google.protobuf.message import DecodeError

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.formats import components as c
from tokenloupe.engine.formats import pieces
from tokenloupe.engine.formats.imported import Contents, Imported, Origin, find_by_start
from tokenloupe.engine.formats.pieces import SPACE, PieceType
from tokenloupe.engine.limits import MAX_COMPONENT_CHARACTERS
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.wording import count, join_quoted

START = rb"(?s)\n.\n.{2,120}\x15.{4}[\x18\n]"  # the first piece: its text, its score, its type
MODEL_TYPES = {1: "Unigram", 2: "BPE", 3: "word", 4: "char"}


def matches(files: Contents) -> bool:
    return bool(find_by_start(files, START))


def to_document(files: Contents) -> Imported:
    name = find_by_start(files, START)
    proto = _parse(files[name], name)
    trainer, normalizer = proto.trainer_spec, proto.normalizer_spec
    vocabulary = _Vocabulary(proto.pieces, name)
    model_type = MODEL_TYPES[trainer.model_type]
    build = {"Unigram": _unigram, "BPE": _bpe, "word": _word, "char": _char}[model_type]
    model, pre_tokenizers, notes = build(vocabulary, trainer)
    prefix = normalizer.add_dummy_prefix and not trainer.treat_whitespace_as_suffix
    control = vocabulary.of_type(PieceType.CONTROL)
    document = c.document(
        model,
        normalizers=_normalizers(normalizer, prefix),
        pre_tokenizers=pre_tokenizers,
        decoders=[
            *c.drop_in_decoding(control),
            *pieces.decoders(byte_fallback=trainer.byte_fallback, prefix=prefix),
        ],
    )
    if control:
        notes.insert(
            0,
            f"As in sentencepiece, control pieces ({join_quoted(control, 2)}) are never matched "
            "in a text, and they decode to nothing. No BOS or EOS is added.",
        )
    if normalizer.precompiled_charsmap:
        notes.append(pieces.CHARACTER_MAP_NOTE)
        if normalizer.add_dummy_prefix and not (prefix and normalizer.remove_extra_whitespaces):
            notes.append(f"A text that the character map empties lacks its lone {SPACE}.")
        if vocabulary.of_type(PieceType.USER_DEFINED):
            notes.append("A user-defined piece that the character map changes is not matched.")
    if unused := vocabulary.of_type(PieceType.UNUSED):
        notes.append(f"IDs can differ in the text of {count(len(unused), 'unused piece')}.")
    kind = f"SentencePiece {model_type} model"
    return Imported(document, Origin(kind, "sentencepiece", [name], notes=notes))


@cache
def _schema() -> Any:
    """Runs the schema's module alone, because importing its package loads the native runtime."""
    path = distribution("sentencepiece").locate_file("sentencepiece/sentencepiece_model_pb2.py")
    return runpy.run_path(str(path))["ModelProto"]


def _parse(data: bytes, name: str) -> Any:
    try:
        proto = _schema().FromString(data)
        if proto.HasField("trainer_spec") and proto.HasField("normalizer_spec"):
            return proto  # they come after the pieces
    except (DecodeError, UnicodeDecodeError):
        pass
    raise TokenizerError(
        f"{name} starts as a SentencePiece model, but is cut short or damaged. Download it again."
    )


class _Vocabulary:
    def __init__(self, entries: Sequence[Any], name: str) -> None:
        c.check_count(len(entries), name)
        entries = list(entries)
        self.tokens: list[str] = [entry.piece for entry in entries]
        self.scores: list[float] = [entry.score for entry in entries]
        self._types: list[int] = [entry.type for entry in entries]
        for position, token in enumerate(self.tokens):
            if not token or not isinstance(token, str):
                raise TokenizerError(f"Piece {position} of {name} is empty, or is not UTF-8.")
        pieces.check_scores(self.scores, name)
        self.ids = c.numbered(self.tokens, name)
        self.normal = {token: self.ids[token] for token in self.of_type(PieceType.NORMAL)}
        if len(unknown := self.of_type(PieceType.UNKNOWN)) != 1:
            raise TokenizerError(
                f"{name} has {len(unknown)} unknown pieces, and needs exactly one."
            )
        self.unknown = unknown[0]

    def of_type(self, *types: int) -> list[str]:
        return [
            token for token, each in zip(self.tokens, self._types, strict=True) if each in types
        ]


def _normalizers(spec: Any, prefix: bool) -> list[Json]:
    steps = pieces.normalizers(
        character_map=spec.precompiled_charsmap,
        collapse=spec.remove_extra_whitespaces,
        prefix=prefix,
        suffix=spec.add_dummy_prefix and not prefix,
    )
    if spec.remove_extra_whitespaces:  # sentencepiece also trims a ▁ that the text itself ends with
        steps[steps.index(c.replace_regex(r"\A | \z", ""))] = c.replace_regex(
            rf"\A |(?<![ {SPACE}])[ {SPACE}]+\z", ""
        )
    return steps if spec.escape_whitespaces else [*steps[:-1], c.replace(SPACE, " ")]


Parts = tuple[Json, list[Json], list[str]]  # the model, its pre-tokenizers, and notes


def _unigram(vocabulary: _Vocabulary, trainer: Any) -> Parts:
    scores = list(vocabulary.scores)
    lowest = min(scores)
    for token in vocabulary.of_type(PieceType.UNUSED):
        scores[vocabulary.ids[token]] = lowest * len(token) - 1  # below any other way to spell it
    unk_id = vocabulary.ids[vocabulary.unknown]
    model = pieces.unigram(vocabulary.tokens, scores, unk_id, trainer.byte_fallback)
    steps = _isolate_user_defined(vocabulary) + _cut_reserved(vocabulary)
    return model, steps, [pieces.UNIGRAM_TIES_NOTE]


def _bpe(vocabulary: _Vocabulary, trainer: Any) -> Parts:
    merges = pieces.merges_by_score(vocabulary.normal, vocabulary.scores)
    notes = pieces.bpe_notes(vocabulary.normal, vocabulary.scores)
    return *_merging_model(vocabulary, merges, trainer), notes


def _char(vocabulary: _Vocabulary, trainer: Any) -> Parts:
    return *_merging_model(vocabulary, [], trainer), []


def _merging_model(vocabulary: _Vocabulary, merges: Json, trainer: Any) -> tuple[Json, list[Json]]:
    # No merges lead to a user-defined piece, so it is cut out and looked up whole.
    isolate = _isolate_user_defined(vocabulary)
    options = {
        "fuse_unk": True,
        "byte_fallback": trainer.byte_fallback,
        "ignore_merges": bool(isolate),
    }
    model = c.bpe(vocabulary.ids, merges, unk_token=vocabulary.unknown, **options)
    return model, isolate + _cut_reserved(vocabulary) if isolate else []


def _word(vocabulary: _Vocabulary, trainer: Any) -> Parts:
    model = {"type": "WordLevel", "vocab": vocabulary.ids, "unk_token": vocabulary.unknown}
    notes = ["Byte fallback is not applied to unknown words."] if trainer.byte_fallback else []
    notes.append("A first word that spells a control piece and has no prefix is that piece.")
    # A run of unknown words is one unknown token, so only the known words are cut out.
    words = c.any_of(vocabulary.of_type(PieceType.NORMAL, PieceType.USER_DEFINED))
    if len(words) < MAX_COMPONENT_CHARACTERS // 10:
        return model, [c.split(rf"(?:\A|(?={SPACE}))(?:{words})(?={SPACE}|\z)")], notes
    notes.append("A run of unknown words gives one unknown token each, and not one in all.")
    return model, [c.split(SPACE, "MergedWithNext")], notes


def _isolate_user_defined(vocabulary: _Vocabulary) -> list[Json]:
    """As added tokens, they would each be followed by the prefix space."""
    tokens = vocabulary.of_type(PieceType.USER_DEFINED)
    return [c.split(c.any_of(tokens))] if tokens else []


def _cut_reserved(vocabulary: _Vocabulary) -> list[Json]:
    """Cuts the text of each control, unknown or byte piece in two, so that no lookup finds it.

    The cut goes where it changes nothing else: where no piece spans it, beside a known character.
    """
    spelled = "\0".join(vocabulary.of_type(PieceType.NORMAL, PieceType.USER_DEFINED))

    @cache
    def is_safe(pair: str) -> bool:
        return pair not in spelled and any(each in vocabulary.normal for each in pair)

    endings: dict[str, list[str]] = {}
    for token in vocabulary.of_type(PieceType.CONTROL, PieceType.UNKNOWN, PieceType.BYTE):
        cut = next((at for at in range(1, len(token)) if is_safe(token[at - 1 : at + 1])), 1)
        if token[cut:]:
            endings.setdefault(token[:cut], []).append(token[cut:])
    branches = [f"{c.escape(start)}(?={c.any_of(ends)})" for start, ends in endings.items()]
    return [c.split("|".join(branches), "MergedWithPrevious")] if branches else []
