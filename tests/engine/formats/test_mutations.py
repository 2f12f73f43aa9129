"""A damaged file gives a tokenizer or a TokenizerError, in a process that may use 1 GB."""

import json
import pickle
import sys
from subprocess import PIPE, Popen

import pytest

from support import formats as f
from support.length import IS_LONG
from tokenloupe.scripts import write_formats as w

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the cap works only on Linux")

WORKER = r"""
import collections, pickle, random, re, resource, sys
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.formats.table import import_files

resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
VALUES = [b"null", b"-1", b"[]", b"{}", b'""', b"1e999", b"9" * 30, b'"\\ud800"', b"true", b"[1]"]

def mutated(data, chance):
    size = len(data)
    at = chance.choice([chance.randrange(size), chance.randrange(-400, 400)]) % size
    value = re.compile(rb'(?<=: )("[^"]*"|\w+)').search(data, at)
    values = chance.sample(VALUES, 3)
    return chance.choice([
        data[:at],
        data[:at] + chance.randbytes(1) + data[at + 1 :],
        data[:at] + b"\xff" * 8 + data[at + 8 :],
        data[:at] + b"\0" * 4 + data[at + 4 :],
        data[:at] + data[at + chance.randrange(1, 50) :],
        data[:at] + data[chance.randrange(size) :][:40] + data[at:],
        *[data[: value.start()] + v + data[value.end() :] for v in values if value],
    ])

def try_all(files, count):
    outcomes = collections.Counter()
    for seed in range(count):
        chance = random.Random(seed)
        name = chance.choice(list(files))
        try:
            imported = import_files(files | {name: mutated(files[name], chance)})
            if imported:
                tokenizer = Tokenizer(imported.document)
                tokenizer.to_str().encode()
                tokenizer.decode(tokenizer.encode("The quick é 你好 <s>\n").ids)
                outcomes["result"] += 1
        except TokenizerError as error:
            str(error).encode()
            outcomes["error"] += 1
        except BaseException:
            print("seed", seed, file=sys.stderr)
            raise
    native = {"sentencepiece", "tiktoken", "gguf", "mistral_common", "tokenizers", "transformers"}
    assert not native & set(sys.modules), "importing loaded a native runtime"
    print(outcomes["result"], outcomes["error"], flush=True)

while sys.stdin.buffer.peek():
    try_all(*pickle.load(sys.stdin.buffer))
"""


def as_json(**files):
    return {f"{name}.json": json.dumps(each).encode() for name, each in files.items()}


def configs(family):
    added = {"900": {"content": "<new>", "special": True}}
    config = {"tokenizer_class": family, "added_tokens_decoder": added, "do_lower_case": True}
    return as_json(tokenizer_config=config | {"pad_token": "a", "cls_token": "b", "sep_token": "c"})


@pytest.fixture(scope="module")
def worker():
    """One process serves every format. Its traceback goes to the captured standard error."""
    with Popen([sys.executable, "-c", WORKER], stdin=PIPE, stdout=PIPE) as process:
        yield process


@pytest.fixture(scope="module")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    document = f.trained_byte_level()
    model = document["model"]
    plain = {"normalization_rule_name": "identity", "user_defined_symbols": "ing"}
    kinds = ("unigram", "bpe", "char", "word")
    pieces = {kind: f.trained_sentencepiece(model_type=kind, **plain) for kind in kinds}
    words = {token: n for n, token in enumerate(["[UNK]", "[CLS]", "[SEP]", "the", "##e", *"abc"])}
    metadata = {
        "gpt2": w.gpt2_metadata(document, "llama-bpe"),
        "llama": w.sentencepiece_metadata(pieces["bpe"]),
        "t5": w.sentencepiece_metadata(f.trained_sentencepiece()),
        "bert": w.bert_metadata({"added_tokens": [], "model": {"vocab": words}}),
    }
    merges = "\n".join(["#version: 0.2", *map(" ".join, model["merges"])]).encode()
    return {
        **{kind: {"m": data} for kind, data in pieces.items()},
        "character map": {"m": f.trained_sentencepiece()},
        **{
            f"gguf {k}": {"m": w.write_gguf(folder / k, v).read_bytes()}
            for k, v in metadata.items()
        },
        "tiktoken": {"m": w.rank_file(w.ranks_of(document))},
        "tekken": as_json(tekken=f.tekken(w.ranks_of(document))),
        "vocab.txt": {"vocab.txt": "\n".join(words).encode()} | configs("BertTokenizer"),
        "merges": {"merges.txt": merges} | as_json(vocab=model["vocab"]) | configs("roberta"),
        "ctc": as_json(vocab=words) | configs("Wav2Vec2CTCTokenizer"),
    }


@pytest.mark.parametrize(
    "name",
    [
        *("unigram", "bpe", "char", "word", "character map", "tiktoken", "tekken"),
        *("gguf gpt2", "gguf llama", "gguf t5", "gguf bert", "vocab.txt", "merges", "ctc"),
    ],
)
@pytest.mark.slow
def test_mutations(name, samples, worker):
    assert worker.poll() is None, "the worker failed on an earlier format"
    pickle.dump((samples[name], 1000 if IS_LONG else 30), worker.stdin)
    worker.stdin.flush()
    answer = worker.stdout.readline()
    assert answer, "the worker failed"
    results, errors = map(int, answer.split())
    assert results > 0
    assert errors > 0
