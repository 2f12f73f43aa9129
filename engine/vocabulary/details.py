"""All about one entry of a vocabulary."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, replace

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.stages.models import BPE, Unigram, WordPiece
from tokenloupe.engine.text import byte_alphabet
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.trace.model_work import Work
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.vocabulary.entries import Entries

CONTINUES = "Continues a word"
LONGEST_EXPLAINED = 160


@dataclass(frozen=True)
class TokenDetails:
    id: int
    kind: str
    pointer: str
    data: bytes
    score: float | None
    work: Work | None  # how merges build it, or the other ways in which Unigram could spell it
    own_text: Trace | None  # None for a part of a character, which no one can type
    is_reached: bool  # whether that text encodes to it, and to nothing else


def token_details(tokenizer: Tokenizer, entry: str) -> TokenDetails:
    entries, added = Entries(tokenizer), tokenizer.pipeline.added
    model, is_added = entries.model, entry in added.ids
    token_id = added.ids[entry] if is_added else model.vocab.ids[entry]
    byte = byte_alphabet.read_byte_token(entry) if getattr(model, "byte_fallback", 0) else None
    text = entry if is_added else entries.text_of(entry)
    if byte is not None:
        kind, data, text = "Fallback byte", bytes([byte]), chr(byte) if byte < 0x80 else None
    else:
        kind = _kind(entries, entry, token_id)
        data = byte_alphabet.read_bytes(entry) or b"" if text is None else text.encode()
    # Many tokenizers put a space before the text themselves.
    texts = [] if text is None else dict.fromkeys([text, text.removeprefix(" ") or text])
    traces = [entries.unlimited.trace(each, add_special_tokens=False) for each in texts]
    reaching = [each for each in traces if each.encoding and each.encoding.ids == [token_id]]
    is_scored = isinstance(model, Unigram) and entry in model.vocab.ids
    return TokenDetails(
        token_id,
        kind,
        entries.added_pointer(token_id) if is_added else entries.entry_pointer(entry),
        data,
        model.vocab.scores[token_id] if isinstance(model, Unigram) and is_scored else None,
        None if is_added or byte is not None else _work(entries, entry),
        next(iter(reaching or traces), None),
        bool(reaching),
    )


def _kind(entries: Entries, entry: str, token_id: int) -> str:
    added = entries.pipeline.added
    if entry in added.ids:
        return "Special token" if added.tokens[token_id].special else "Added token"
    if entries.model.subword_prefix and entry.startswith(entries.model.subword_prefix):
        return CONTINUES
    return "Starts a word" if isinstance(entries.model, WordPiece) else "Vocabulary entry"


def _work(entries: Entries, entry: str) -> Work | None:
    model = entries.model
    if isinstance(model, BPE):
        prefix = (
            entries.model.subword_prefix if entry.startswith(entries.model.subword_prefix) else ""
        )
        suffix = entries.model.word_suffix if entry.endswith(entries.model.word_suffix) else ""
        if prefix:
            return None  # its first symbol has the prefix too, which no pre-token's has
        model = replace(model, ignore_merges=False, dropout=None, end_of_word_suffix=suffix)
        entry = entry.removesuffix(suffix)
    if isinstance(model, BPE | Unigram) and 1 < len(entry) <= LONGEST_EXPLAINED:
        with suppress(TokenizerError):
            return model.explain(entry, 0, len(entry))
    return None
