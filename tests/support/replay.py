"""Redoes a model's work from nothing but the steps that it shows, and checks each of them."""

import json
from functools import cache
from itertools import pairwise

import pytest


def assert_replays(tokenizer, text):
    """Returns how many pre-tokens were replayed."""
    trace = tokenizer.trace(text, add_special_tokens=False)
    model = _model(tokenizer)
    replay = {"BPE": _bpe, "WordPiece": _wordpiece, "WordLevel": _wordlevel, "Unigram": _unigram}
    ids = []
    for index in range(len(trace.pre_tokens)):
        work = trace.explain(index)
        shown = [token.id for token in work.tokens]
        if work.model != "added":
            assert replay[work.model](work, model) == shown
        ids += shown
    assert ids == trace.model_step.after[0].ids
    return len(trace.pre_tokens)


@cache
def _model(tokenizer):
    model = json.loads(tokenizer.to_str())["model"]
    if isinstance(model["vocab"], list):
        return model | {"ids": {token: n for n, (token, _) in enumerate(model["vocab"])}}
    pairs = (m.split(" ") if isinstance(m, str) else m for m in model.get("merges", []))
    return model | {"ranks": {tuple(pair): rank for rank, pair in enumerate(pairs)}}


def _bpe(work, model):
    symbols = [symbol.text for symbol in work.symbols]
    prefix = model.get("continuing_subword_prefix") or ""
    for each, merge in zip(work.rounds(), (*work.merges, None), strict=True):
        ranks = [model["ranks"].get(pair) for pair in pairwise(symbols)]
        assert ([symbol.text for symbol in each.symbols], list(each.ranks)) == (symbols, ranks)
        possible = [rank for rank in ranks if rank is not None]
        if not model.get("dropout"):
            assert each.winner == (ranks.index(min(possible)) if possible else None)
        if merge:
            left, right = symbols[each.winner : each.winner + 2]
            assert (merge.rank, merge.left.text, merge.right.text) == (
                ranks[each.winner],
                left,
                right,
            )
            symbols[each.winner : each.winner + 2] = [left + right[len(prefix) :]]
    return [model["vocab"][symbol] for symbol in symbols]


def _wordpiece(work, model):
    vocabulary, position, ids = model["vocab"], 0, []
    for attempt in work.attempts:
        prefix = model["continuing_subword_prefix"] if position else ""
        assert (attempt.start, attempt.text) == (
            position,
            prefix + work.text[position : attempt.end],
        )
        assert attempt.id == vocabulary.get(attempt.text)
        if attempt.id is not None:
            longer = (work.text[position:end] for end in range(attempt.end + 1, len(work.text) + 1))
            assert not any(prefix + each in vocabulary for each in longer)
            position, ids = attempt.end, [*ids, attempt.id]
    if position == len(work.text):
        return ids
    assert work.too_long or work.dead_end == position
    return [vocabulary[model["unk_token"]]]


def _wordlevel(work, model):
    return [model["vocab"].get(work.text, model["vocab"].get(model.get("unk_token")))]


def _unigram(work, model):
    text, ids = work.text, model["ids"]
    ranges = [(a, b) for a in range(len(text)) for b in range(a + 1, len(text) + 1)]
    fitting = {(a, b, ids.get(text[a:b])) for a, b in ranges if text[a:b] in ids or b == a + 1}
    assert {edge[:3] for edge in work.edges} == fitting

    @cache
    def top_scores(start):
        if start == len(text):
            return [0.0]
        leaving = (edge for edge in work.edges if edge.start == start)
        return sorted(
            (e.score + rest for e in leaving for rest in top_scores(e.end)), reverse=True
        )[:5]

    paths = (work.best, *work.runners_up)
    assert [path.score for path in paths] == pytest.approx(top_scores(0), rel=1e-12)
    assert len(set(paths)) == len(paths)
    for path in paths:
        assert "".join(text[edge.start : edge.end] for edge in path.edges) == text
        assert path.score == pytest.approx(sum(edge.score for edge in path.edges))

    surfaces, was_unknown = [], False
    for edge in work.best.edges:
        is_unknown = edge.id in (None, model.get("unk_id"))
        surfaces += [""] * (not (is_unknown and was_unknown))
        surfaces[-1] += text[edge.start : edge.end]
        was_unknown = is_unknown
    result = []
    for surface in surfaces:
        in_bytes = [ids.get(f"<0x{byte:02X}>") for byte in surface.encode()]
        falls_back = model.get("byte_fallback") and None not in in_bytes
        result += (
            [ids[surface]] if surface in ids else in_bytes if falls_back else [model["unk_id"]]
        )
    return result
