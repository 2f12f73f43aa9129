"""Runs the components up to the model on `UntrackedPieces`, for counting and for long texts."""

from collections.abc import Sequence
from itertools import accumulate, chain, compress, count, repeat
from operator import not_

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.schema.pipeline import Pipeline
from tokenloupe.engine.stages.models import Model
from tokenloupe.engine.text.bulk_lists import column_at, pick, plus, repeated, true_indexes
from tokenloupe.engine.text.patterns import time_budget
from tokenloupe.engine.text.untracked.gathering import gather, gather_offsets
from tokenloupe.engine.text.untracked.pieces import UntrackedPieces
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.trace.tokens import Kind, StrayBytes, Tokenization

MAX_WORD_CHARACTERS = 20  # on average; longer pre-tokens are split, since only words repeat


def normalize(pipeline: Pipeline, texts: Sequence[str]) -> UntrackedPieces:
    pieces = UntrackedPieces(texts)
    for added_tokens in pipeline.raw_added_tokens:
        added_tokens.component.cut_out(pieces)
    with time_budget(sum(map(len, texts))):
        for normalizer in pipeline.normalizers:
            normalizer.component.normalize(pieces)
    return pieces


def pre_tokenize(pipeline: Pipeline, pieces: UntrackedPieces) -> None:
    for added_tokens in pipeline.normalized_added_tokens:
        added_tokens.component.cut_out(pieces)
    with time_budget(sum(map(len, pieces.texts))):
        for normalizer in pipeline.piece_normalizers:
            normalizer.component.normalize(pieces)
        for pre_tokenizer in pipeline.pre_tokenizers:
            pre_tokenizer.component.pre_tokenize(pieces)


def run_to_model(pipeline: Pipeline, text: str) -> Encoding | None:
    """Returns the model's tokens, with offsets in place of spans. None if it needs `Pieces`."""
    try:
        pieces = normalize(pipeline, [text])
        pre_tokenize(pipeline, pieces)
        depth = len(pieces.history)
        model = pipeline.model.component
        is_long = sum(map(len, pieces.texts)) > MAX_WORD_CHARACTERS * len(pieces.texts)
        if is_long and (pattern := model.word_pattern(pieces.texts)):
            pieces.keep_matches(pattern)
        history, words = pieces.history, _WordTokens(model, pieces.texts)
        if words.are_irregular or any(pieces.irregular.values()):
            return None
        pre_tokens = gather(history[depth:], words.ranges, words.add)
        [numbers] = gather(history[:depth], pre_tokens, words.add)
    except TokenizerError:
        return None
    sizes = [[len(each)] if each else [] for each in pre_tokens]
    [word_sizes] = gather(history[:depth], sizes, lambda *_: [1])
    starts, ends = gather_offsets(history, words.ranges, words.starts, words.ends)
    offsets = list(zip(starts, ends, strict=True))
    return Encoding(
        ids=list(pick(words.ids, numbers)),
        tokens=list(pick(words.texts, numbers)),
        offsets=offsets,
        spans=offsets,
        type_ids=[0] * len(numbers),
        word_ids=list(repeated(count(), word_sizes)),
        attention_mask=[1] * len(numbers),
        special_tokens_mask=[0] * len(numbers),
        kinds=list(pick(words.kinds, numbers)),
        origins=list(range(len(numbers))),
    )


class _WordTokens:
    """The tokens of each distinct word, in columns. Positions count through all the words."""

    def __init__(self, model: Model, words: Sequence[str]) -> None:
        # An ID must give the token's text.
        find = model.id_finder() if model.vocab.has_unique_ids else None
        known = [find(word) if find and word else None for word in words]
        others = {
            at: model.tokenize(words[at]) if words[at] else Tokenization(())
            for at in true_indexes(map(not_, known))
        }
        groups = [ids or column_at(others[at].tokens, 0) for at, ids in enumerate(known)]
        firsts = list(accumulate(map(len, groups), initial=0))
        self.ranges = list(map(range, firsts, firsts[1:]))
        self.ids = list(chain.from_iterable(groups))
        self.texts = list(map(model.vocab.tokens.get, self.ids, repeat("")))
        self.kinds: list[Kind] = ["vocabulary"] * len(self.ids)

        # A known token covers its own text, less the prefix if it continues a word.
        prefix = len(model.subword_prefix)
        sizes = plus(map(len, self.texts), -prefix)
        for at in compress(firsts, known) if prefix else ():
            sizes[at] += prefix
        for at, result in others.items():
            if result.tokens:  # until the true positions are put in, the first covers the word
                sizes[firsts[at] : firsts[at + 1]] = [len(words[at]), *[0] * len(result.tokens)][
                    :-1
                ]
        edges = list(accumulate(sizes, initial=0))
        self.starts, self.ends = edges[:-1], edges[1:]
        self.are_irregular = False
        for at, (tokens, _, dropped, reported) in others.items():
            self.are_irregular |= bool(dropped) or StrayBytes in map(type, reported or ())
            base, offsets = edges[firsts[at]], reported or [token[2:4] for token in tokens]
            for number, token, (start, end) in zip(self.ranges[at], tokens, offsets, strict=True):
                self.texts[number], self.kinds[number] = token.text, token.kind
                self.starts[number], self.ends[number] = base + start, base + end

    def add(self, token_id: int, text: str) -> Sequence[int]:
        """Appends an added token, and returns its number."""
        self.ids.append(token_id)
        self.texts.append(text)
        self.kinds.append("added")
        return [len(self.ids) - 1]
