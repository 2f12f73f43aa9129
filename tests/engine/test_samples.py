"""The bundled samples, and the results that people know them by."""

import pytest

from support.configs import SAMPLES as FOLDER
from support.oracle import Both
from support.texts import mixed_cases
from tokenloupe.engine import Tokenizer
from tokenloupe.ui.state.samples import SAMPLES


def sample(name):
    return Tokenizer.from_file(SAMPLES[name].path)


def test_every_file_is_offered():
    assert {path.stem for path in FOLDER.glob("*.json")} | {"chat"} == set(SAMPLES)
    assert len(SAMPLES) == 9


@pytest.mark.parametrize("name", sorted(set(SAMPLES) - {"speech-ctc"}))
@pytest.mark.mostly_slow
def test_a_sample_agrees_with_the_library(name):
    both = Both(SAMPLES[name].path.read_text(encoding="utf-8"))
    assert both.ours.notes == ()
    both.assert_same(SAMPLES[name].text)
    for case in mixed_cases(200, ["<s>", "[MASK]", "<|endoftext|>"]):
        both.assert_same(*case)


def test_code_bpe_drops_what_it_lacks():
    trace = sample("code-bpe").trace("Héllo jumped world")
    assert trace.encoding.tokens == "<s> hello u p e d world </s>".split()
    assert (trace.encoding.spans[2], trace.encoding.offsets[2]) == ((7, 8), (6, 7))
    merges = [(merge.result.text, merge.rank) for merge in trace.explain(0).merges]
    assert merges == [("el", 1), ("hel", 2), ("lo", 4), ("hello", 8)]


@pytest.mark.parametrize(
    ("name", "text", "ids"),
    [
        ("chess-wordlevel", "e2e4 e7e8q", [1, 16, 32, 56, 64, 68]),
        ("bytelevel-no-merges", "n = (1+2)", [33, 39, 22, 39, 5, 11, 8, 12, 6]),
    ],
)
def test_a_title_line_is_skipped_with_a_note(name, text, ids):
    tokenizer = Tokenizer.from_bytes(b"tokenizer.json\n" + SAMPLES[name].path.read_bytes())
    assert tokenizer.encode(text).ids == ids
    [note] = tokenizer.notes
    assert '"tokenizer.json", was taken for a title' in note.message


def test_a_model_with_only_a_vocabulary_is_word_level():
    tokenizer = sample("speech-ctc")
    [note] = tokenizer.notes
    assert note.pointer == "/model"
    assert 'WordLevel, with "<unk>"' in note.message
    assert tokenizer.decode([14, 11, 18, 0, 18, 21], skip_special_tokens=False) == "hello"
    assert tokenizer.decode([14, 11, 18, 0, 18, 21]) == "helo"
    fields = {"type": "WordLevel", "unk_token": "<unk>"}
    patch = [
        {"op": "add", "path": f"/model/{key}", "value": value} for key, value in fields.items()
    ]
    assert Both(tokenizer.patched(patch).to_str()).assert_same("hi, you") == tokenizer.encode(
        "hi, you"
    )
