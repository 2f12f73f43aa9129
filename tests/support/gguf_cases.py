"""GGUF files to hold against llama.cpp.

Run `python -m support.gguf_cases PATH/llama-tokenize [tokenizer.json PRE]...` in tests/ to compare
every case on 1,000 texts, and to record the answers that tests/engine/formats/test_gguf.py checks.
"""

import hashlib
import json
import random
import subprocess
import sys
import tempfile
import unicodedata
from functools import cache
from itertools import product
from pathlib import Path

from support import formats as f
from tokenloupe.engine.formats.gguf_splitting import SPLITTINGS
from tokenloupe.engine.text.byte_alphabet import LETTER_OF, to_byte_alphabet
from tokenloupe.scripts import write_formats as w

RECORDED = Path(__file__).parents[1] / "engine/formats/llama_cpp.json"
SEPARATOR = "<|between texts|>"
MARKERS = [
    "<s>",
    "</s>",
    "<|im_end|>",
    "<think>",
    "[MASK]",
    "<|endoftext|>",
    "~`^|",
    "aB'S",
    "/\n/",
]
PRE_NAMES = [*SPLITTINGS, None]


@cache
def pairs():
    """Merges every pair with a common byte, so that a cut anywhere soon shows in the IDs."""
    letters = [LETTER_OF[byte] for byte in range(256)]
    merges = [
        pair for pair in product(letters, letters) if set(pair) & set(to_byte_alphabet(COMMON))
    ]
    random.Random(0).shuffle(merges)
    tokens = [*letters, *map("".join, merges), "quick", "Ġquick", "<|im_end|>", "<s>", "<think>"]
    types = [1] * (len(tokens) - 2) + [3, 4]
    return {
        "model": "gpt2",
        "tokens": tokens,
        "token_type": types,
        "merges": list(map(" ".join, merges)),
    }


COMMON = " \t\r\n'.,/~`^|$12345678aBeStnoi\u0301\u00a0é你😀"


def mistral():
    return w.sentencepiece_metadata(
        f.packaged("mistral_common", "data/tokenizer.model.v1").read_bytes()
    )


def t5():
    return w.sentencepiece_metadata(f.downloaded("google-t5/t5-small", "spiece.model").read_bytes())


CASES = {
    **{f"pre {pre}": lambda pre=pre: pairs() | {"pre": pre} for pre in PRE_NAMES},
    "gpt2 with BOS and EOS": lambda: (
        pairs() | {"pre": "qwen2", "add_bos_token": True, "add_eos_token": True, "eos_token_id": 7}
    ),
    "gpt2 without BOS": lambda: pairs() | {"pre": "llama-bpe", "add_bos_token": False},
    "gpt2 of modern-bert": lambda: (
        pairs()
        | {
            "pre": "modern-bert",
            "general.name": "modern-bert",
            "tokens": [*pairs()["tokens"][:-1], "[MASK]"],
        }
    ),
    "llama": mistral,
    "llama without a prefix": lambda: (
        mistral() | {"add_space_prefix": False, "add_eos_token": True}
    ),
    "llama of Phi-3": lambda: (
        (m := mistral()) | {"general.name": "Phi-3", "tokens": [*m["tokens"][:-1], "<|endoftext|>"]}
    ),
    "t5": t5,
    "t5 with BOS": lambda: t5() | {"add_bos_token": True, "bos_token_id": 0},
    "t5 with spaces kept": lambda: (
        t5() | {"remove_extra_whitespaces": False, "precompiled_charsmap": None}
    ),
    "bert": lambda: w.bert_metadata(f.hub_document("google-bert/bert-base-uncased")),
    "bert, cased": lambda: w.bert_metadata(f.hub_document("google-bert/bert-base-cased")),
}


def with_separator(metadata):
    """A control token between the texts lets one run of llama-tokenize take them all."""
    added = {"tokens": SEPARATOR, "token_type": 3, "scores": 0.0}
    return metadata | {
        key: [*metadata[key], each] for key, each in added.items() if key in metadata
    }


def digest(ids):
    return hashlib.sha256(str(ids).encode()).hexdigest()[:16]


def comparable(name, text):
    """Takes out of a text what docs/formats.md lists as exceptions for this vocabulary."""
    text = "".join(each for each in text if unicodedata.category(each) != "Cn")
    if name.startswith("t5"):
        return f.without_clusters(text).replace("-", "").replace("..", "")
    if name.endswith(("of modern-bert", "of Phi-3")):
        return "".join(each for each in text if each.isascii() or not each.isspace())
    return text


def run(program, path, text):
    command = [program, "-m", path, "--ids", "--no-escape", "--log-disable", "--stdin"]
    return json.loads(
        subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout
    )


def compare(program, name, metadata, folder, recorded_text):
    """Prints how many texts differ, and returns llama.cpp's answer for the recorded text."""
    path = w.write_gguf(folder / "model.gguf", with_separator(metadata))
    converted, samples = f.Converted({"m": path.read_bytes()}), f.texts(MARKERS, 1000)
    separator = converted.ours.token_to_id(SEPARATOR)
    groups = [samples, [comparable(name, each) for each in samples]]
    joined = SEPARATOR.join(f"{each}{SEPARATOR}." for group in groups for each in [*group])
    native, ours = (
        cut(ids, separator)[::2] for ids in (run(program, path, joined), converted.ids(joined))
    )
    texts = [*groups[0], *groups[1]]
    wrong = [n for n, (a, b) in enumerate(zip(native, ours, strict=True)) if a != b]
    unexplained = sorted((texts[n] for n in wrong if n >= 1000), key=len)
    print(
        f"{name}: {len(wrong) - len(unexplained)} of 1000 differ; without the exceptions,",
        len(unexplained),
        ascii(unexplained[:3]),
        flush=True,
    )
    return digest(run(program, path, comparable(name, recorded_text)))


def cut(ids, separator):
    parts = [[]]
    for each in ids:
        parts.append([]) if each == separator else parts[-1].append(each)
    return parts


def main(program, *real):
    text = comparable("", SEPARATOR.join(f.texts(MARKERS, 120, seed=2)))
    with tempfile.TemporaryDirectory() as folder:
        answers = {
            name: compare(program, name, make(), Path(folder), text) for name, make in CASES.items()
        }
        for file, pre in zip(real[::2], real[1::2], strict=True):
            metadata = w.gpt2_metadata(json.loads(Path(file).read_bytes()), pre)
            compare(program, f"pre {pre} with {file}", metadata, Path(folder), text)
    RECORDED.write_text(json.dumps({"answers": answers, "text": text}, indent=1) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
