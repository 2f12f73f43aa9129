"""Lists the component types allowed under each top-level key, and how to tell them apart."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tokenloupe.engine.stages import (
    decoders,
    layout2,
    models,
    normalizers,
    piece_normalizers,
    post_processors,
    pre_tokenizers,
    truncation,
)
from tokenloupe.engine.stages.component import Component
from tokenloupe.engine.trace.steps import Stage


@dataclass(frozen=True)
class Slot:
    stage: Stage  # which is also its key in the file
    types: Mapping[str, type[Component]]
    members_key: str | None = None  # where a Sequence lists its members
    shapes: Sequence[str] = ()  # the types that are tried, in order, when `type` does not decide
    aliases: Mapping[str, str] = field(default_factory=dict)

    @property
    def type_names(self) -> list[str]:
        return [*self.types, "Sequence"] if self.members_key else list(self.types)


def _by_name(*kinds: type[Component]) -> dict[str, type[Component]]:
    return {kind.__name__: kind for kind in kinds}


NORMALIZER = Slot(
    "normalizer",
    _by_name(
        normalizers.BertNormalizer,
        normalizers.ByteLevel,
        normalizers.Lowercase,
        normalizers.NFC,
        normalizers.NFD,
        normalizers.NFKC,
        normalizers.NFKD,
        normalizers.Nmt,
        normalizers.Precompiled,
        normalizers.Prepend,
        normalizers.Replace,
        normalizers.Strip,
        normalizers.StripAccents,
    ),
    members_key="normalizers",
    shapes=["BertNormalizer", "Strip", "Sequence", "Precompiled", "Replace", "Prepend"],
    aliases={"Bert": "BertNormalizer"},
)

PIECE_NORMALIZER = Slot(
    "piece_normalizer", _by_name(piece_normalizers.Metaspace, piece_normalizers.PrefixSpace)
)

PRE_TOKENIZER = Slot(
    "pre_tokenizer",
    _by_name(
        pre_tokenizers.BertPreTokenizer,
        pre_tokenizers.ByteLevel,
        pre_tokenizers.CharDelimiterSplit,
        pre_tokenizers.Digits,
        pre_tokenizers.FixedLength,
        pre_tokenizers.Metaspace,
        pre_tokenizers.Punctuation,
        pre_tokenizers.Split,
        pre_tokenizers.UnicodeScripts,
        pre_tokenizers.Whitespace,
        pre_tokenizers.WhitespaceSplit,
    ),
    members_key="pretokenizers",
)

MODEL = Slot(
    "model",
    _by_name(models.BPE, models.WordPiece, models.WordLevel, models.Unigram),
    shapes=["BPE", "WordPiece", "WordLevel", "Unigram"],
)

POST_PROCESSOR = Slot(
    "post_processor",
    _by_name(
        post_processors.BertProcessing,
        post_processors.ByteLevel,
        post_processors.RobertaProcessing,
        post_processors.TemplateProcessing,
    ),
    members_key="processors",
    shapes=["RobertaProcessing", "BertProcessing", "TemplateProcessing"],
)

DECODER = Slot(
    "decoder",
    _by_name(
        decoders.BPEDecoder,
        decoders.ByteFallback,
        decoders.ByteLevel,
        decoders.CTC,
        decoders.Fuse,
        decoders.Metaspace,
        decoders.Replace,
        decoders.Strip,
        decoders.WordPiece,
    ),
    members_key="decoders",
    shapes=["BPEDecoder", "WordPiece", "CTC", "Replace", "Strip"],
)

IN_LAYOUT_2: dict[type[Component], type[Component]] = {
    normalizers.Replace: layout2.Replace,
    pre_tokenizers.FixedLength: layout2.FixedLength,
    models.BPE: layout2.BPE,
    models.WordPiece: layout2.WordPiece,
    truncation.Truncation: layout2.Truncation,
    decoders.Replace: layout2.Replace,
}
