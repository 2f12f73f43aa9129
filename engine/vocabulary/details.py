"""Collects one vocabulary entry's details: its kind, its bytes, and whether a text produces it."""

from contextlib import suppress
from dataclasses import dataclass, replace

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.models import BPE, WordPiece
from tokenloupe.engine.text.byte_alphabet import read_byte_token
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.trace.model_work import ModelWork
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.vocabulary.entries import Entries
from tokenloupe.engine.vocabulary.token_text import has_partial_character

CONTINUES = "Continues a word"
FALLBACK_BYTE = "Fallback byte"
MAX_EXPLAINED_LENGTH = 160


@dataclass(frozen=True)
class TokenDetails:
    id: int
    kind: str
    pointer: str
    data: bytes
    score: float | None
    work: ModelWork | None  # how merges build it, or the other ways in which Unigram could spell it
    own_text: Trace | None  # None for a part of a character or a word's later piece
    is_reached: bool  # whether that text encodes to it, and to nothing else


def token_details(tokenizer: Tokenizer, entry: str) -> TokenDetails:
    entries, added = Entries(tokenizer), tokenizer.pipeline.added
    model, is_added = entries.model, entry in added.ids
    token_id = added.ids[entry] if is_added else model.vocab.ids[entry]
    is_byte = model.has_byte_fallback and read_byte_token(entry) is not None
    text = entry if is_added and not is_byte else entries.spelling.text(entry)
    # Many tokenizers put a space before the text themselves.
    texts = [] if has_partial_character(text) else [text, text.removeprefix(" ") or text]
    traces = [entries.unlimited.trace(t, add_special_tokens=False) for t in dict.fromkeys(texts)]
    reaching = [each for each in traces if each.encoding and each.encoding.ids == [token_id]]
    kind = FALLBACK_BYTE if is_byte else _kind(entries, entry, token_id)
    return TokenDetails(
        token_id,
        kind,
        entries.added_pointer(token_id) if is_added else entries.entry_pointer(entry),
        text.encode(errors="surrogateescape"),
        model.scores[token_id] if model.scores and entry in model.vocab.ids else None,
        None if is_added or is_byte else _work(entries, entry),
        next(iter(reaching if kind == CONTINUES else reaching or traces), None),
        bool(reaching),
    )


def _kind(entries: Entries, entry: str, token_id: int) -> str:
    added = entries.pipeline.added
    if entry in added.ids:
        return "Special token" if added.tokens[token_id].special else "Added token"
    if entries.model.subword_prefix and entry.startswith(entries.model.subword_prefix):
        return CONTINUES
    return "Starts a word" if isinstance(entries.model, WordPiece) else "Vocabulary entry"


def _work(entries: Entries, entry: str) -> ModelWork | None:
    model = entries.model
    if isinstance(model, BPE):
        if model.subword_prefix and entry.startswith(model.subword_prefix):
            return None  # no pre-token starts with a prefixed symbol
        suffix = model.word_suffix if entry.endswith(model.word_suffix) else ""
        model = replace(model, ignore_merges=False, dropout=None, end_of_word_suffix=suffix)
        entry = entry.removesuffix(suffix)
    if (model.merge_table or model.scores) and 1 < len(entry) <= MAX_EXPLAINED_LENGTH:
        with suppress(TokenizerError):
            return model.explain(entry, 0, len(entry))
    return None
