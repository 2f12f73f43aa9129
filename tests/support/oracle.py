"""Holds the engine against `tokenizers`, used as a black box."""

import json

import tokenizers

from support.new_library import NewTokenizer
from tokenloupe.engine import Tokenizer

FIELDS = [
    *("ids", "tokens", "offsets", "type_ids", "word_ids", "sequence_ids"),
    *("attention_mask", "special_tokens_mask"),
]


def fields(encoding, depth=2):
    """Every field, down to the overflow of the overflow."""
    result = {name: getattr(encoding, name) for name in FIELDS}
    if depth:
        result["overflowing"] = [fields(each, depth - 1) for each in encoding.overflowing]
    return result


def _as_text(config):
    return config if isinstance(config, str) else json.dumps(config)


def outcome(action):
    """Whether the library gives a "result", an "error" or a "panic"."""
    try:
        action()
    except Exception:
        return "error"
    except BaseException as panic:
        if type(panic).__name__ != "PanicException":
            raise
        return "panic"
    return "result"


def library_loads(config):
    return outcome(lambda: tokenizers.Tokenizer.from_str(_as_text(config))) == "result"


def new_library_loads(config):
    return outcome(lambda: NewTokenizer(config)) == "result"


class Both:
    """A layout 1.0 config, loaded by us and by 0.23.3."""

    load = staticmethod(tokenizers.Tokenizer.from_str)

    def __init__(self, config):
        self.library = self.load(_as_text(config))
        self.ours = Tokenizer.from_str(_as_text(config))

    def expected(self, text, pair=None, add_special_tokens=True):
        return fields(self.library.encode(text, pair, add_special_tokens=add_special_tokens))

    def assert_same_encoding(self, text, pair=None, add_special_tokens=True):
        expected = self.expected(text, pair, add_special_tokens)
        actual = self.ours.encode(text, pair, add_special_tokens)
        assert fields(actual) == expected, (text, pair, add_special_tokens)
        return actual

    def assert_same(self, text, pair=None, add_special_tokens=True):
        actual = self.assert_same_encoding(text, pair, add_special_tokens)
        self.assert_same_decoding(actual.ids)
        return actual

    def assert_same_decoding(self, ids):
        for skip in (True, False):
            assert self.ours.decode(ids, skip) == self.library.decode(ids, skip), (ids, skip)


class BothNew(Both):
    """A layout 2.0 config, loaded by us and by 1.0.0."""

    load = NewTokenizer

    def expected(self, text, pair=None, add_special_tokens=True):
        return self.library.encode(text, pair, add_special_tokens)

    def assert_same_encoding(self, text, pair=None, add_special_tokens=True):
        expected = self.expected(text, pair, add_special_tokens)
        actual = self.ours.encode(text, pair, add_special_tokens)
        assert {name: getattr(actual, name) for name in expected} == expected, (text, pair)
        assert (actual.offsets, actual.overflowing) == (actual.spans, [])
        for token_id, token in dict(zip(actual.ids, actual.tokens, strict=True)).items():
            spelling = self.library.id_to_token(token_id)
            assert self.ours.id_to_token(token_id) == spelling
            assert spelling in (token, None)
        return actual
