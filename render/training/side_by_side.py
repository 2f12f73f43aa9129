"""Shows the three models that one corpus gave: their tokens, their entries and their curves."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.training import MEASURED_CHARACTERS, MODEL_TITLES, ModelName, Trained
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import Block, remark
from tokenloupe.render.trace_blocks import MAX_CHARACTERS, chips, token_lane
from tokenloupe.render.training.curve import curve
from tokenloupe.render.training.step_view import Room, chip


def sentence_blocks(tokenizers: Mapping[ModelName, Tokenizer], text: str) -> Iterator[Block]:
    lines = []
    for model, tokenizer in tokenizers.items():
        trace = tokenizer.trace(text)
        kinds = trace.encoding.kinds if trace.encoding else []
        unknown = f", {kinds.count('unknown'):,} unknown" if "unknown" in kinds else ""
        named = token_lane(trace) | {"name": MODEL_TITLES[model]}
        lines.append((named, count(len(kinds), "token") + unknown))
    yield {"kind": "lines", "lines": lines}
    if len(text) > MAX_CHARACTERS:
        yield remark("Showing the start of the text. The Pipeline page shows all.")


def entry_blocks(
    tokenizers: Mapping[ModelName, Tokenizer], vocab_size: int, room: Room
) -> dict[ModelName, Block]:
    """Lists the entries that each model learned, in order of ID, and marks those all its own."""
    learned = {model: _learned(model, tokenizer) for model, tokenizer in tokenizers.items()}
    owners = Counter(spelling for each in learned.values() for spelling in set(each.values()))
    blocks = {}
    for model, entries in learned.items():
        size, shown = len(tokenizers[model].get_vocab()), list(entries)[: room.entries]
        cells = [chip(each, "newest" if owners[entries[each]] == 1 else "") for each in shown]
        own = sum(owners[spelling] == 1 for spelling in entries.values())
        aside = [
            f"{size - len(entries):,} for the alphabet and {len(entries):,} learned, of which "
            f"{own:,} by this model alone (highlighted)."
        ]
        if len(shown) < len(entries):
            aside.append(f"Showing the first {len(shown)}.")
        if size < vocab_size:
            aside.append("The corpus gives no more.")
        title = f"{MODEL_TITLES[model]}: {size:,} entries"
        blocks[model] = chips(title, cells, aside=" ".join(aside))
    return blocks


def _learned(model: ModelName, tokenizer: Tokenizer) -> dict[str, str]:
    """Returns the entries beyond the alphabet, each also spelled as BPE and Unigram do."""
    vocabulary = tokenizer.get_vocab()
    entries = sorted(vocabulary, key=vocabulary.__getitem__)[1:]  # the first is <unk>
    if model != "wordpiece":
        return {entry: entry for entry in entries if len(entry) > 1}
    return {
        entry: entry[2:] if entry.startswith("##") else f"▁{entry}"
        for entry in entries
        if len(entry.removeprefix("##")) != 1
    }


def curves(results: Sequence[Trained], corpus: str) -> Block:
    is_whole = len(corpus.lstrip()) <= MEASURED_CHARACTERS
    part = "the corpus" if is_whole else f"the first {MEASURED_CHARACTERS:,} characters"
    lines = {MODEL_TITLES[each.model]: each.curve for each in results}
    return curve("Entries in the vocabulary", f"Tokens in {part}", lines)
