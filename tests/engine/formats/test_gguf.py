"""GGUF files give the IDs that llama.cpp gave, and only their headers are read."""

import json
import struct

import gguf
import pytest

from support import formats as f
from support import gguf_cases as cases
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.formats import gguf_header
from tokenloupe.engine.formats.gguf_splitting import SPLITTINGS
from tokenloupe.engine.formats.table import import_files
from tokenloupe.scripts.write_formats import gpt2_metadata, write_gguf

RECORDED = json.loads(cases.RECORDED.read_text())
FIRST_NAMES = {id(each): f"pre {name}" for name, each in reversed(SPLITTINGS.items())}
ALIASES = {f"pre {name}": FIRST_NAMES[id(each)] for name, each in SPLITTINGS.items()}


@pytest.fixture
def written(tmp_path):
    def write(**changes):
        metadata = gpt2_metadata(f.trained_byte_level(), "gpt-2") | changes
        return write_gguf(tmp_path / "m.gguf", metadata).read_bytes()

    return write


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=[pytest.mark.hub] if name.startswith(("t5", "bert")) else [])
        for name in cases.CASES
        if f.IS_LONG or ALIASES.get(name, name) == name
    ],
)
@pytest.mark.mostly_slow
def test_the_ids_are_those_recorded_from_llama_cpp(name, tmp_path):
    path = write_gguf(tmp_path / "m.gguf", cases.with_separator(cases.CASES[name]()))
    converted = f.Converted({"m": path.read_bytes()})
    ids = converted.ids(cases.comparable(name, RECORDED["text"]))
    if name in ("t5", "t5 with spaces kept"):  # llama-tokenize adds an EOS only with a BOS
        assert converted.ours.id_to_token(ids.pop()) == "</s>"
    assert cases.digest(ids) == RECORDED["answers"][name]


def test_names_share_a_splitting_exactly_where_llama_cpp_gave_the_same_ids():
    answers = RECORDED["answers"]
    assert [name for name in ALIASES if answers[name] != answers[ALIASES[name]]] == []
    assert len({answers[name] for name in FIRST_NAMES.values()}) == len(FIRST_NAMES)


@pytest.mark.parametrize(
    ("pre", "said"),
    [(None, "has no tokenizer.ggml.pre"), ("new-model", '"new-model", a splitting')],
)
def test_an_absent_or_unknown_splitting_is_said(pre, said, written):
    imported = import_files({"m": written(pre=pre)})
    assert said in imported.origin.assumptions[0]
    assert imported.document == import_files({"m": written(pre="default")}).document


def test_the_chat_templates_and_special_tokens_become_a_config(written):
    one = {"tokenizer.chat_template": "{{ a }}", "bos_token_id": 0, "eos_token_id": 1}
    config = import_files({"m": written(**one)}).config
    assert config == {"bos_token": "!", "eos_token": '"', "chat_template": "{{ a }}"}
    two = one | {"tokenizer.chat_template.tool_use": "b", "tokenizer.chat_templates": ["tool_use"]}
    assert import_files({"m": written(**two)}).config["chat_template"] == [
        {"name": "default", "template": "{{ a }}"},
        {"name": "tool_use", "template": "b"},
    ]


@pytest.mark.parametrize("first_read", [1, 1000, 2**20])
def test_only_the_header_is_read(first_read, written, monkeypatch):
    monkeypatch.setattr(gguf_header, "FIRST_READ_BYTES", first_read)
    data, lengths = written(), []

    def read(start, length):
        lengths.append(length)
        return data[start : start + length].ljust(length, b"\0")

    header = gguf_header.read_header(read, 8 * 2**30, "m")
    assert sum(lengths) <= max(2 * len(data), first_read)
    assert len(lengths) < 20
    assert import_files({"m": header}) == import_files({"m": data})


@pytest.mark.parametrize("order", list(gguf.GGUFEndian))
def test_every_type_of_value_in_either_byte_order(order, tmp_path):
    writer = gguf.GGUFWriter(tmp_path / "m", "llama", endianess=order)
    values = {f"uint{bits}": 2**bits - 1 for bits in (8, 16, 32, 64)}
    values |= {f"int{bits}": -bits for bits in (8, 16, 32, 64)}
    values |= {"float32": 0.5, "float64": 0.1, "bool": True, "array": [1, -2]}
    for kind, value in values.items():
        getattr(writer, f"add_{kind}")(kind, value)
    writer.add_array("strings", ["é", "b"])
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.close()
    strings = {"general.architecture": b"llama", "strings": ["é".encode(), b"b"]}
    assert gguf_header.read_metadata((tmp_path / "m").read_bytes(), "m") == values | strings


@pytest.mark.parametrize(
    ("count", "size", "message"),
    [
        (2**60, 8 * 2**30, "needs 1,152,921,504,606,846,976 entries, and only"),
        (10**8, 8 * 2**30, "past Tokenloupe's limit of 200 MB"),
        (10**7, 8 * 2**30, "more than 5,000,000 values"),
        (2000, 40_000, "cut short"),
    ],
)
def test_a_count_is_checked_before_it_is_believed(count, size, message, written):
    data = written().replace(struct.pack("<IQ", 8, 2000), struct.pack("<IQ", 8, count))
    with pytest.raises(TokenizerError, match=message):
        gguf_header.read_header(lambda start, length: data[start : start + length], size, "m")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"model": None}, "holds no tokenizer"),
        ({"model": "rwkv"}, 'a "rwkv" vocabulary. Tokenloupe reads gpt2, llama, bert and t5'),
        ({"merges": None}, "has no tokenizer.ggml.merges"),
        ({"token_type": [1, 1]}, "2,000 tokens, but tokenizer.ggml.token_type has only 2"),
        ({"tokens": ["a", "b", "a"]}, '"a" twice, as 0 and 2'),
        ({"tokens": [1, 2]}, "tokenizer.ggml.tokens. in m has the wrong type"),
        ({"add_bos_token": "yes"}, "add_bos_token. in m has the wrong type"),
    ],
)
def test_an_inconsistent_file_is_refused(changes, message, written):
    with pytest.raises(TokenizerError, match=message):
        import_files({"m": written(**changes)})
