"""What a trace records: steps, positions, fates and failures."""

import gc
import json
import subprocess
import sys
import tracemalloc
from itertools import pairwise

import pytest

from support import configs as c
from tokenloupe.engine import Tokenizer, TokenizerError

CODE = Tokenizer.from_file(c.SAMPLES / "code-bpe.json")


def load(*model, **components):
    return Tokenizer.from_str(json.dumps(c.config(*model, **components)))


def test_each_member_of_a_sequence_is_a_step():
    steps = CODE.trace("Héllo world").steps
    assert [(step.stage, step.pointer, [part.text for part in step.output]) for step in steps] == [
        ("added_tokens", "/added_tokens", ["Héllo world"]),
        ("normalizer", "/normalizer/normalizers/0", ["He\u0301llo world"]),
        ("normalizer", "/normalizer/normalizers/1", ["he\u0301llo world"]),
        ("normalizer", "/normalizer/normalizers/2", ["hello world"]),
        ("pre_tokenizer", "/pre_tokenizer", ["hello", "world"]),
        ("model", "/model", ["hello", "world"]),
        ("post_processor", "/post_processor", ["<s>", "hello", "world", "</s>"]),
        ("decoder", "/decoder", ["hello world"]),
    ]
    assert all(after.input == before.output for before, after in pairwise(steps[:-1]))


def test_the_stages_come_in_order():
    tokenizer = load(
        added_tokens=[c.added("x"), c.added("y", normalized=True)],
        normalizer=c.typed("NFC"),
        pre_tokenizer=c.typed("Whitespace"),
        truncation=c.truncation(9),
        post_processor=c.template("A"),
        padding=c.padding(),
        decoder=c.typed("Fuse"),
    )
    assert [step.stage for step in tokenizer.trace("a").steps] == [
        *("added_tokens", "normalizer", "added_tokens", "pre_tokenizer", "model"),
        *("truncation", "post_processor", "padding", "decoder"),
    ]


def test_parts_say_where_in_which_text_they_came_from():
    trace = CODE.trace("a <s>", " É")
    assert trace.steps[4].output == [
        ("a", (0, 1), 0, None),
        ("<s>", (2, 5), 0, 1),
        ("e", (1, 2), 1, None),
    ]
    assert [trace.explain(index).model for index in range(3)] == ["BPE", "added", "BPE"]
    assert trace.fate(1, sequence=1)[0] == "changed"


@pytest.mark.parametrize(
    ("tokenizer", "text", "fates"),
    [
        (CODE, "Hé j\u0301a", "changed:2 changed:3 separator:4 dropped:5 dropped:3 kept"),
        (
            load(c.wordlevel("a"), pre_tokenizer=c.split(",", "Removed")),
            "a,x",
            "kept dropped:0 unknown:1",
        ),
        (
            load(c.bpe("a"), normalizer=c.typed("Strip", strip_left=True, strip_right=True)),
            " a",
            "dropped:0 kept",
        ),
        (load(c.bpe("Ã"), pre_tokenizer=c.byte_level()), "é", "dropped:1"),
        (load(c.bpe("ab"), truncation=c.truncation(1)), "ab", "kept truncated:1"),
        (load(c.bpe("ab"), post_processor=c.template("<s>")), "a", "dropped:1"),
        (load(c.bpe("a▁"), pre_tokenizer=c.metaspace()), "a a", "kept changed:0 kept"),
    ],
)
def test_every_character_has_a_fate_and_a_step_responsible(tokenizer, text, fates):
    trace = tokenizer.trace(text)
    numbers = {id(step): f":{number}" for number, step in enumerate(trace.steps)}
    found = map(trace.fate, range(len(text)))
    assert " ".join(fate + numbers.get(id(step), "") for fate, step in found) == fates


def test_a_failing_run_is_traced_up_to_the_failure():
    tokenizer = load(c.wordlevel("a") | {"unk_token": "?"}, pre_tokenizer=c.typed("Whitespace"))
    trace = tokenizer.trace("a xy")
    assert [step.stage for step in trace.steps] == ["pre_tokenizer"]
    assert (trace.encoding, trace.decoded, trace.error.pointer) == (None, None, "/model/unk_token")
    assert trace.explain(0).tokens[0].id == 1
    assert trace.to_dict(explain=True)["error"]["pointer"] == "/model/unk_token"
    with pytest.raises(TokenizerError, match='"xy" needs the unknown token'):
        tokenizer.encode("a xy")


def test_the_json_form_is_plain_and_holds_the_work_only_on_request():
    trace = CODE.trace("jhello")
    plain = trace.to_dict(explain=True)
    assert json.loads(json.dumps(plain)) == plain
    assert set(plain) - set(trace.to_dict()) == {"work"}
    assert plain["version"] == 1
    assert plain["losses"] == [
        {"fate": "dropped", "pointer": "/model", "count": 1, "characters": ["j"]}
    ]
    assert [merge["rank"] for merge in plain["work"][0]["merges"]] == [1, 2, 4, 8]


def test_decoding_is_traced_back_to_the_ids():
    tokenizer = Tokenizer.from_file(c.SAMPLES / "speech-ctc.json")
    decoding = tokenizer.trace_decode([14, 14, 0, 99, 15])
    assert decoding.tokens == ["h", "h", "<pad>", None, "i"]
    assert [(part.text, part.span) for part in decoding.steps[0].output] == [
        ("h", (0, 1)),
        ("i", (4, 5)),
    ]
    assert decoding.to_dict()["decoded"] == "hi"


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: CODE.encode("a\ud800"), "surrogate"),
        (lambda: CODE.encode(["a"]), "must be a str"),
        (lambda: CODE.trace("a", "b" * 1_000_001), "limit is 1,000,000"),
        (lambda: CODE.decode([-1]), "not an ID"),
        (lambda: CODE.decode(["1"]), "not an ID"),
        (lambda: CODE.trace("a").explain(1), "no pre-token 1"),
        (lambda: CODE.trace("a").fate(1), "no character 1"),
    ],
)
def test_bad_arguments_are_refused(call, words):
    with pytest.raises(TokenizerError, match=words):
        call()


def peak_memory(tokenizer, text):
    gc.collect()  # which empties the free lists, whose reuse `tracemalloc` does not see
    tracemalloc.start()
    tokenizer.trace(text)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize("name", ["gpt2-bytelevel", "llama-bytefallback", "t5-unigram"])
@pytest.mark.slow
def test_memory_grows_in_step_with_the_text(name):
    tokenizer = Tokenizer.from_file(c.SAMPLES / f"{name}.json")
    tokenizer.trace("é warms the tables up")
    assert peak_memory(tokenizer, "the café " * 2000) < 12 * peak_memory(
        tokenizer, "the café " * 200
    )


def test_the_engine_runs_without_the_library_or_a_ui():
    script = (
        "import sys; sys.modules.update(tokenizers=None, streamlit=None, pandas=None);"
        "from tokenloupe.engine import Tokenizer;"
        "print(Tokenizer.from_file(sys.argv[1]).trace('hello').decoded)"
    )
    command = [sys.executable, "-c", script, c.SAMPLES / "code-bpe.json"]
    assert subprocess.check_output(command, text=True) == "hello\n"
