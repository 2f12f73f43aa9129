"""A damaged file gives a result or a TokenizerError, and nothing else.

With TOKENLOUPE_LONG set, it tries many more.
"""

import json
import random
from collections import Counter

import pytest

from support.length import IS_LONG
from support.pipelines import Generator, Layout2Generator
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.render.pipeline.view import trace_view

COUNT = 50_000 if IS_LONG else 800
ODD_VALUES = [
    *(None, True, -1, 0, 1.5, 2**32, 2**63, 10**400, "", "x", "Sequence", "(", "é" * 500),
    *([], {}, [[]], [None], ["a", 1], {"type": []}, {"Regex": "("}, {"Fixed": 2**40}),
]


def damaged(config, chance):
    if chance.random() < 0.2:
        data = bytearray(json.dumps(config, ensure_ascii=False).encode())
        at = chance.randrange(len(data))
        data[at:] = (
            b"" if chance.random() < 0.3 else bytes([chance.randrange(256)]) + data[at + 1 :]
        )
        return bytes(data)
    parent, key = None, None
    value = config
    while value and isinstance(value, dict | list) and (parent is None or chance.random() < 0.8):
        parent, key = (
            value,
            chance.choice(list(value) if isinstance(value, dict) else range(len(value))),
        )
        value = parent[key]
    if chance.random() < 0.3:
        del parent[key]
    else:
        parent[key] = chance.choice(ODD_VALUES)
    return json.dumps(config).encode()


@pytest.mark.slow
def test_random_damage():
    outcomes = Counter()
    for seed in range(COUNT):
        generator = (Generator, Layout2Generator)[seed % 2](random.Random(seed))
        data = damaged(json.loads(json.dumps(generator.config())), generator.chance)
        try:
            tokenizer = Tokenizer.from_bytes(data)
        except TokenizerError:
            outcomes["refused"] += 1
            continue
        trace = tokenizer.trace(*generator.arguments())
        json.dumps([trace.to_dict(explain=True), trace_view(trace)], allow_nan=False)
        outcomes["opened"] += 1
    assert min(outcomes["refused"], outcomes["opened"]) > COUNT / 10
