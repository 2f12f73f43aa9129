"""What touches the user's text or edits comes first, and what rarely matters stays quiet."""

import json

import pytest

from support import configs as c
from support.findings import as_bytes, by_code
from tokenloupe.engine import diagnose
from tokenloupe.engine.text.byte_alphabet import LETTER_OF

BERT = json.loads((c.SAMPLES / "bert-wordpiece.json").read_bytes())
LIMITED = as_bytes(BERT | {"truncation": c.truncation(50)})


def test_findings_of_the_text_come_before_other_warnings():
    assert diagnose(LIMITED)[0].code == "truncation-saved"
    first, second, *_ = diagnose(LIMITED, "The")
    assert (first.code, first.is_relevant) == ("text-normalized", True)
    assert (second.code, second.is_relevant) == ("truncation-saved", False)


@pytest.mark.parametrize("pointer", ["/normalizer", "/normalizer/lowercase"])
def test_findings_at_an_edit_come_first(pointer):
    assert diagnose(LIMITED, edited=[pointer])[0].code == "text-normalized"


def test_errors_stay_first():
    file = BERT | {"model": BERT["model"] | {"unk_token": "?!"}}
    assert [each.severity for each in diagnose(as_bytes(file), "The")[:2]] == ["error", "note"]


def byte_level(*entries, without=b"", **parts):
    letters = [letter for byte, letter in LETTER_OF.items() if byte not in without]
    model = c.bpe([*letters, *entries])
    return c.config(model, pre_tokenizer=c.byte_level(), decoder=c.byte_level(), **parts)


@pytest.mark.parametrize(
    ("absent", "text", "severity"),
    [(b"\x04\xf1", "the", "note"), (b"\x04\xf1", "a\x04", "warning"), (b"\x04\n", "", "warning")],
)
def test_missing_control_bytes_are_a_note_until_the_text_has_one(absent, text, severity):
    finding = by_code(byte_level(without=absent), text)["bytes-missing"]
    assert (finding.severity, finding.is_relevant) == (severity, "\x04" in text)


def test_a_fault_of_the_file_is_relevant_if_the_text_has_its_token():
    file = byte_level("<|end|>")
    assert not by_code(file, "the")["marker-not-added"].is_relevant
    assert by_code(file, "the<|end|>")["marker-not-added"].is_relevant


def test_gpt2s_end_marker_is_no_fault_where_texts_end_with_another():
    entries = "<s>", "</s>", "<|endoftext|>"
    tokens = [c.added(t, special=True) | {"id": n} for n, t in enumerate(entries[:2], 256)]
    ends = c.typed("BertProcessing", cls=["<s>", 256], sep=["</s>", 257])
    assert "marker-not-added" in by_code(byte_level(*entries, added_tokens=tokens))
    found = by_code(byte_level(*entries, added_tokens=tokens, post_processor=ends))
    assert {each.severity for each in found.values()} == {"note"}
