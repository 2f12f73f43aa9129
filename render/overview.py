"""Summarizes a tokenizer in one line."""

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.wording import count


def overview(tokenizer: Tokenizer) -> str:
    """Returns a summary such as `BPE, 60 tokens, 31 merges, 5 added tokens`."""
    pipeline = tokenizer.pipeline
    model = pipeline.model.component
    parts = [pipeline.model.label.type, count(model.vocab.entry_count, "token")]
    if model.merge_table:
        parts.append(count(len(model.merge_table.results), "merge"))
    if pipeline.added.ids:
        parts.append(count(len(pipeline.added.ids), "added token"))
    return ", ".join(parts)
