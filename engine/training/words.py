"""What the trainers share: the words of a corpus, and the file around a trained model."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.stages.added_tokens import special_entry
from tokenloupe.engine.text.pieces import Pieces
from tokenloupe.engine.tokenizer import Tokenizer, check_texts

UNKNOWN = "<unk>"
MAX_VOCAB_SIZE = 500_000
BATCH_SIZE = 1000

_METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
_BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False}

# Ways to split a text into words, each with the decoder that joins them again.
MARKED_WORDS: Json = {
    "pre_tokenizer": {
        "type": "Sequence",
        "pretokenizers": [{"type": "WhitespaceSplit"}, _METASPACE],
    },
    "decoder": _METASPACE,
}
PLAIN_WORDS: Json = {
    "pre_tokenizer": {"type": "WhitespaceSplit"},
    "decoder": {"type": "WordPiece", "prefix": "##", "cleanup": False},
}
BYTE_WORDS: Json = {"pre_tokenizer": _BYTE_LEVEL, "decoder": _BYTE_LEVEL}


def make_tokenizer(splitting: Json, model: Json) -> Tokenizer:
    added = [] if splitting is BYTE_WORDS else [special_entry(0, UNKNOWN)]
    document = {"version": "1.0", "added_tokens": added, **splitting, "model": model}
    return Tokenizer.from_str(json.dumps(document))


def count_words(rows: Sequence[str], splitting: Json) -> Job[Counter[str]]:
    """Counts the pre-tokens. A trainer needs no more of a corpus, since no token spans two."""
    parts: Counter[str] = Counter()
    for row in rows:
        check_texts(row, None)
        # Where a space only separates, the text between two is pre-tokenized once for all its uses.
        parts.update([row] if splitting is BYTE_WORDS else row.split(" "))
    by_frequency = defaultdict(list)
    for part, frequency in parts.items():
        by_frequency[frequency].append(part)

    empty = make_tokenizer(splitting, {"type": "BPE", "vocab": {}, "merges": []})
    words: Counter[str] = Counter()
    for frequency, texts in by_frequency.items():
        for start in range(0, len(texts), BATCH_SIZE):
            yield Progress("Counting the words", start, len(texts))
            batch = list(filter(None, texts[start : start + BATCH_SIZE]))
            pieces = Pieces.from_strings(batch, has_offsets=False)
            for each in empty.pipeline.pre_tokenizers:
                pieces = each.component.pre_tokenize(pieces)
            words.update({word: n * frequency for word, n in Counter(pieces).items()})
    if not words:
        raise TokenizerError("The corpus has no words to learn from. Give it some text.")
    return words


def check_vocab_size(vocab_size: int, alphabet_size: int, model: str) -> None:
    if vocab_size < alphabet_size:
        raise TokenizerError(
            f"A vocabulary size of {vocab_size:,} is too small: on this corpus, {model} needs "
            f"{alphabet_size:,} entries for its alphabet alone. Use at least that."
        )
