"""Holds the engine against `tokenizers`, used as a black box."""

import json

import tokenizers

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


def library_loads(config):
    try:
        tokenizers.Tokenizer.from_str(config if isinstance(config, str) else json.dumps(config))
    except BaseException:  # a panic is no Exception
        return False
    return True


class Both:
    """One config, loaded by us and by the library."""

    def __init__(self, config):
        text = config if isinstance(config, str) else json.dumps(config)
        self.library = tokenizers.Tokenizer.from_str(text)
        self.ours = Tokenizer.from_str(text)

    def assert_same(self, text, pair=None, add_special_tokens=True):
        expected = self.library.encode(text, pair, add_special_tokens=add_special_tokens)
        actual = self.ours.encode(text, pair, add_special_tokens)
        assert fields(actual) == fields(expected), (text, pair, add_special_tokens)
        self.assert_same_decoding(expected.ids)
        return actual

    def assert_same_decoding(self, ids):
        for skip in (True, False):
            assert self.ours.decode(ids, skip) == self.library.decode(ids, skip), (ids, skip)
