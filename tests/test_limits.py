"""Each limit is refused with its message, by a process that may use no more than 4 GB.

The largest files, the size limit and the memory for them are an eighth of the real ones, unless
TOKENLOUPE_LONG is set.
"""

import json
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from support import configs as c
from support.length import IS_LONG
from tokenloupe.engine import Tokenizer, TokenizerError, limits
from tokenloupe.scripts.serving import TOKENLOUPE

MB = 2**20
SCALED_MB = MB if IS_LONG else MB // 8
CODE = c.SAMPLES / "code-bpe.json"

WITH_SCALED_LIMIT = f"""
from tokenloupe.cli import main
from tokenloupe.engine.limits import TOKENIZER_FILE
TOKENIZER_FILE.size //= {MB // SCALED_MB}
raise SystemExit(main())
"""

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="the cap works only on Linux"),
]


def refusal(*words, stdin=None, memory=4096 * MB, program=(TOKENLOUPE,)):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

    command = [*program, "trace", *words, "--json"]
    result = subprocess.run(command, stdin=stdin, capture_output=True, text=True, preexec_fn=cap)
    assert "Traceback" not in result.stderr
    assert result.returncode in (1, 2)
    return result.stderr or json.dumps(json.loads(result.stdout)["error"])


@pytest.fixture
def file(tmp_path):
    yield tmp_path / "tokenizer.json"
    (tmp_path / "tokenizer.json").unlink()  # pytest would keep it, and it may be large


def written(**parts):
    return json.dumps(c.config(c.bpe("ab"), **parts))


def normalizers(members):
    return written(normalizer=c.typed("Sequence", normalizers=members))


FILES = {
    "size": (lambda: " " * (200 * SCALED_MB + 1), "limit is 200 MB"),
    "nesting": (lambda: "[" * 65 + "]" * 65, "more than 64 levels"),
    "endless nesting": (lambda: "[" * MB, "more than 64 levels"),
    "nesting in a pattern": (
        lambda: written(pre_tokenizer=c.split("re:" + "(" * 65 + "a" + ")" * 65)),
        "nested more than 64 deep",
    ),
    "empty lists": (lambda: "[" + "[]," * 63 * SCALED_MB + "0]", "limit is 5,000,000"),
    "tiny numbers": (lambda: "[" + "0.1," * 47 * SCALED_MB + "0]", "limit is 5,000,000"),
    "endless lines": (lambda: "a\n" * 95 * SCALED_MB + "{}", "looks like a vocab.txt"),
    "a long pattern": (
        lambda: written(normalizer=c.replace("a" * 190 * SCALED_MB, "b")),
        f"/normalizer: These settings hold {190 * SCALED_MB + 32:,} characters, "
        "and Tokenloupe's limit is 1,",
    ),
    "many components": (lambda: normalizers([c.typed("NFD")] * 200_000), "limit is 1,000,000"),
    "a long added token": (
        lambda: written(added_tokens=[c.added("a" * 190 * SCALED_MB)]),
        f"/added_tokens: The added tokens hold {190 * SCALED_MB:,} characters",
    ),
    "backtracking": (lambda: written(pre_tokenizer=c.split("re:(a|aa)+b")), "took too long"),
    "chained replacements": (
        lambda: normalizers([c.replace("a", "a" * 100)] * 8),
        "grows the text past 20,000,000 characters",
    ),
    "one endless word": (
        lambda: normalizers([c.replace("a", "a" * 1900)]),
        "a word of more than 4,200,000 symbols",
    ),
    "many large patterns": (
        lambda: normalizers(
            [c.replace(rf"re:(?:\p{{L}}{{20}}){{10}}{n}", "") for n in range(3000)]
        ),
        "patterns have more than 10,000,000 characters",
    ),
    "many steps": (
        lambda: normalizers([c.replace("a", "a" * 100)] + [c.typed("NFD")] * 200),
        "more than 100,000,000 characters in all",
    ),
    "padding": (lambda: written(padding=c.padding(4_000_000_000)), "more than 10,000,000 tokens"),
    "padding to a multiple": (
        lambda: written(padding=c.padding(multiple=4_000_000_000)),
        "more than 10,000,000 tokens",
    ),
    "overflow": (lambda: written(truncation=c.truncation(5000, 4999)), "10,000,000 tokens"),
}


@pytest.mark.parametrize("kind", FILES)
def test_a_file_past_a_limit_is_refused(kind, file):
    content, words = FILES[kind]
    file.write_text(content())
    memory = 4096 * (SCALED_MB if file.stat().st_size > 150 * SCALED_MB else MB)
    program = sys.executable, "-c", WITH_SCALED_LIMIT
    assert words in refusal(file, "a" * 10_000 + " b", memory=memory, program=program)


@pytest.mark.parametrize("old", ["a", "re:a", "aa"])
@pytest.mark.parametrize("stage", ["normalizer", "decoder"])
def test_growth_is_refused_before_the_text_has_grown(stage, old):
    text = old.removeprefix("re:")
    chain = c.typed("Sequence", **{f"{stage}s": [c.replace(old, text * 10)] * 14})
    trace = Tokenizer(c.config(c.wordlevel([text]), **{stage: chain})).trace(text)
    error = trace.error or trace.decoding.error
    assert error.pointer == f"/{stage}/{stage}s/7"
    assert "grows the text past 20,000,000 characters" in str(error)
    assert len(trace.steps[-1].after.text) == 10_000 * len(text)


def test_growth_that_stays_within_the_limit_is_not_refused():
    steps = [c.replace("a", "b" * 2), c.replace("c", "c" * 100_000), c.replace("bb", "a")]
    config = c.config(c.bpe("a"), normalizer=c.typed("Sequence", normalizers=steps))
    assert Tokenizer(config).trace("a" * 10_000).encoding.tokens == ["a"] * 10_000


@pytest.mark.parametrize(
    ("model", "text", "words"),
    [
        (c.wordlevel("a"), "a " * 11, "given more than 10 words"),
        (c.bpe("ab"), "aaaaaa bbbbbb", "make more than 10 tokens"),
        (c.bpe("a"), "aaaaaa aaaaaa", "make more than 10 tokens"),
    ],
)
def test_the_model_has_limits_of_its_own(model, text, words, monkeypatch):
    monkeypatch.setattr(limits, "MAX_MODEL_TOKENS", 10)
    tokenizer = Tokenizer(c.config(model, pre_tokenizer=c.typed("WhitespaceSplit")))
    assert words in str(tokenizer.trace(text).error)
    assert tokenizer.trace("a " * 10).error is None


def test_a_trace_too_large_for_json_is_refused(monkeypatch):
    trace = Tokenizer.from_str(written(padding=c.padding(50))).trace("a")
    assert len(trace.to_dict()["encoding"]["ids"]) == 50
    monkeypatch.setattr(limits, "MAX_LISTED_PARTS", 100)
    with pytest.raises(TokenizerError, match="pieces and tokens, and Tokenloupe's limit is 100"):
        trace.to_dict()


@pytest.mark.parametrize("wrap", ["Title\n{}".format, "// note\n{}".format, json.dumps])
def test_only_a_wrapped_file_is_refused_for_its_size_in_memory(wrap, monkeypatch):
    assert Tokenizer.from_str(wrap(written())).encode("a").ids == [0]
    monkeypatch.setattr(limits, "MAX_WRAPPED_BYTES", 100)
    assert Tokenizer.from_str(written()).encode("a").ids == [0]
    with pytest.raises(TokenizerError, match="too large for Tokenloupe to unwrap"):
        Tokenizer.from_str(wrap(written()))


@pytest.mark.parametrize("characters", [1_000_001, 190 * SCALED_MB])
def test_a_long_text_is_refused(characters, file):
    file.write_text("a" * characters)
    message = refusal(CODE, "--text-file", file)
    assert "1,000,000" in message
    assert "Use a part of it" in message


def test_endless_input_is_refused():
    with Path("/dev/zero").open("rb") as zeros:
        assert "more than 1,000,000 characters" in refusal(CODE, "--text-file", "-", stdin=zeros)
    with subprocess.Popen(["cat", "/dev/zero"], stdout=subprocess.PIPE) as endless:
        assert "limit is 200 MB" in refusal("/dev/stdin", "a", stdin=endless.stdout)
        endless.kill()


def test_a_machine_with_less_memory_gets_a_message(file):
    file.write_text(written(padding=c.padding(9_000_000)))
    assert "not enough memory" in refusal(file, "a", memory=700 * MB)
