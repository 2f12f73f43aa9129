"""The kinds of fault that people report, and the samples."""

import json

import pytest

from support import configs as c
from support.findings import assert_fix_works, by_code
from support.oracle import library_loads
from tokenloupe.engine import Tokenizer, diagnose

FAULTS = c.ROOT / "tests" / "faults"
# Only a comparison can show that a pattern is not the intended one.
CASES = sorted({each.name for each in FAULTS.iterdir()} - {"wrong-split-regex"})
WITHOUT_PATCH = {"ctc-doubled-letters", "lfs-pointer-instead-of-file", "pair-type-ids-all-zero"}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.mostly_slow
def test_a_reported_fault_is_found_and_fixed(name):
    case = json.loads((FAULTS / name / "case.json").read_bytes())
    broken, fixed = ((FAULTS / name / f"{each}.json").read_bytes() for each in ("broken", "fixed"))
    text, where = case["text"], case["where"]
    finding = next(each for each in diagnose(broken, text) if each.pointer == where)
    assert not any(f.code == finding.code and where in f.pointers for f in diagnose(fixed, text))
    assert (finding.patch is None) == (name in WITHOUT_PATCH)
    if finding.patch is not None:
        result = Tokenizer.from_str(assert_fix_works(broken, finding, text))
        if library_loads(broken.decode()) and (
            before := Tokenizer.from_bytes(broken).trace(text).encoding
        ):
            assert finding.changes_ids == (before.ids != result.encode(text).ids)


def sample(name):
    return (c.SAMPLES / f"{name}.json").read_bytes()


def test_code_bpe_drops_characters_although_it_has_an_unknown_token():
    finding = by_code(sample("code-bpe"))["characters-dropped"]
    assert (finding.severity, finding.pointer) == ("warning", "/model/unk_token")
    assert 'although "<unk>" is in the vocabulary' in finding.message
    tokenizer = Tokenizer.from_str(assert_fix_works(sample("code-bpe"), finding))
    assert "<unk>" in tokenizer.encode(finding.example).tokens


def test_speech_ctc_is_refused_by_the_library_until_it_is_patched():
    assert not library_loads(sample("speech-ctc").decode())
    finding = diagnose(sample("speech-ctc"))[0]
    assert (finding.severity, finding.code) == ("error", "refused-by-library")
    assert_fix_works(sample("speech-ctc"), finding)


def test_the_byte_level_sample_is_told_what_it_cannot_encode():
    finding = by_code(sample("bytelevel-no-merges"))["bytes-missing"]
    assert '"o"' in finding.message
    assert "lacks 208 of the 243" in finding.message


def test_the_chess_sample_is_told_what_it_cannot_encode_or_restore():
    found = by_code(sample("chess-wordlevel"), "e2e4 Nf3")
    assert '"Nf3"' in found["characters-unknown"].message
    assert (
        "With no decoder, the tokens are joined with spaces" in found["whitespace-changed"].message
    )


@pytest.mark.parametrize(
    "name", ["bert-wordpiece", "gpt2-bytelevel", "llama-bytefallback", "t5-unigram"]
)
def test_a_healthy_file_gets_only_a_few_notes(name):
    found = diagnose(sample(name))
    assert {each.severity for each in found} <= {"note"}
    assert len(found) <= 5
