"""Other formats on the command line: `convert`, and checking a conversion."""

import json

import pytest
import tokenizers
from sentencepiece import SentencePieceProcessor

from support import formats as f
from tokenloupe.cli import main
from tokenloupe.engine import ModelFolder, diagnose
from tokenloupe.scripts.write_formats import gpt2_metadata, rank_file, ranks_of, write_gguf

TABLES = "tokens", "token_type", "merges"


@pytest.fixture
def run(capsys):
    def run(*words):
        status = main(list(map(str, words)))
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def model(tmp_path):
    """A folder whose tokenizer splits as GPT-2 does, and a function that adds a GGUF of it."""
    document = f.trained_byte_level()
    document = document | {"pre_tokenizer": document["pre_tokenizer"] | {"use_regex": True}}
    document["decoder"] = document["pre_tokenizer"]
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    (tmp_path / "tokenizer_config.json").write_text('{"chat_template": "a", "model_max_length": 9}')

    def add_gguf(pre, template="a", **others):
        metadata = gpt2_metadata(document, pre) | {"tokenizer.chat_template": template} | others
        return write_gguf(tmp_path / "m.gguf", metadata, 2**33)

    return add_gguf


def test_convert_writes_a_file_that_the_library_loads(run, tmp_path):
    source = tmp_path / "tokenizer.model"
    source.write_bytes(f.trained_sentencepiece())
    status, _, errors = run("convert", source, "-o", tmp_path)
    assert (status, "control pieces" in errors) == (0, True)
    library = tokenizers.Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    assert library.encode("The  fox").ids == SentencePieceProcessor(str(source)).encode("The  fox")
    for existing in (source, tmp_path, tmp_path / "tokenizer.json"):
        status, _, errors = run("convert", source, "-o", existing)
        assert (status, "never overwrites" in errors) == (2, True)
    assert run("convert", source, "-o", tmp_path / "x", "--pattern", ".")[0] == 2


def test_convert_takes_a_pattern_or_says_which_it_assumed(run, tmp_path):
    source, out = tmp_path / "ranks", tmp_path / "out.json"
    source.write_bytes(rank_file(ranks_of(f.trained_byte_level())))
    assert "cl100k_base was assumed" in run("convert", source, "-o", out)[2]
    assert "assumed" not in run("convert", source, "-o", out, "--pattern", r"\d{2}+|\D")[2]
    pieces = tokenizers.Tokenizer.from_file(str(out)).pre_tokenizer.pre_tokenize_str("a1234")
    assert [piece for piece, _ in pieces] == ["a", "12", "34"]


def test_compare_passes_a_faithful_gguf_and_fails_another_template(run, model, tmp_path):
    status, out, _ = run("compare", model("gpt-2"), tmp_path)
    assert (status, out.startswith("The IDs agree on all")) == (0, True)
    status, out, _ = run("compare", model("gpt-2", "b"), tmp_path)
    assert (status, "template" in out) == (1, True)


@pytest.mark.parametrize(("pre", "said"), [("qwen2", '"qwen2"'), (None, "absent")])
@pytest.mark.slow
def test_compare_leads_with_the_cause(pre, said, run, model, tmp_path):
    status, out, _ = run("compare", tmp_path, model(pre, add_bos_token=True, bos_token_id=0))
    first, second = out.splitlines()[:2]
    assert status == 1
    assert f'The cause is tokenizer.ggml.pre, which is {said}. With "gpt-2", they' in first
    assert second == 'Around a text, B adds "!", and A adds nothing.'
    assert "tokenizer.ggml.add_bos_token" in out.splitlines()[2]


@pytest.mark.parametrize("fault", ["a lost merge", "swapped IDs"])
@pytest.mark.slow
def test_compare_leads_with_an_entry_that_no_ordinary_text_uses(fault, run, model, tmp_path):
    document = json.loads((tmp_path / "tokenizer.json").read_text())
    vocab = document["model"]["vocab"]
    vocab |= {"QZ": len(vocab), "QX": len(vocab) + 1}
    document["model"]["merges"] += [["Q", "X"], ["Q", "Z"]]
    (tmp_path / "tokenizer.json").write_text(json.dumps(document))
    metadata = gpt2_metadata(document, "gpt-2")
    if fault == "a lost merge":
        metadata["merges"].remove("Q X")
    else:
        metadata["tokens"][-2:] = "QX", "QZ"
    faulty = model("gpt-2", **{key: metadata[key] for key in TABLES})
    (imported := tmp_path / "imported").mkdir()
    (imported / "vocab.json").write_text(json.dumps(vocab))
    merges = "\n".join(map(" ".join, document["model"]["merges"]))
    (imported / "merges.txt").write_text(merges, encoding="utf-8")
    for sides in ((faulty, tmp_path), (imported, faulty)):
        status, out, _ = run("compare", *sides)
        assert status == 1
        assert out.startswith('The IDs differ on an entry with another ID or merge: "QX" gives')


def test_compare_names_another_eos_token_first(run, model, tmp_path):
    (tmp_path / "tokenizer_config.json").write_text('{"eos_token": "a"}')
    out = run("compare", tmp_path, model("gpt-2", eos_token_id=0))[1]
    assert out.splitlines()[1] == 'eos_token is "!" in B and "a" in A.'


def own_findings(source):
    codes = ("formats-differ", "format-not-compared", "gguf-splitting-unknown", "import-assumption")
    return [each for each in diagnose(ModelFolder.open(source)) if each.code in codes]


@pytest.mark.slow
def test_check_compares_two_formats_in_one_folder(model, tmp_path):
    model("gpt-2")
    assert own_findings(tmp_path) == []
    path = model("qwen2")
    [finding] = own_findings(tmp_path)
    assert (finding.code, finding.file) == ("formats-differ", "m.gguf")
    a, b = (ModelFolder.open(each).tokenizer.encode(finding.example) for each in (path, tmp_path))
    assert a.ids != b.ids
    path.unlink()
    (tmp_path / "spiece.model").write_bytes(f.trained_sentencepiece()[:999])
    assert [each.code for each in own_findings(tmp_path)] == ["format-not-compared"]


@pytest.mark.slow
def test_check_says_what_was_assumed(model, tmp_path):
    assert [each.code for each in own_findings(model("new"))] == ["gguf-splitting-unknown"]
    (tmp_path / "ranks").write_bytes(rank_file(ranks_of(f.trained_byte_level())))
    assert [each.code for each in own_findings(tmp_path / "ranks")] == ["import-assumption"]


@pytest.mark.slow
def test_fix_never_writes_a_header_in_place_of_a_model(run, model, tmp_path):
    run("check", model("gpt-2"), "--fix", f"{tmp_path}/out/")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["tokenizer.json"]


def test_an_import_is_not_blamed_for_what_the_importer_wrote():
    data = f.trained_sentencepiece(model_type="bpe", byte_fallback=True, vocab_size=900)
    folder = ModelFolder.open(data).with_config(b'{"tokenizer_class": "LlamaTokenizer"}')
    assert [each.code for each in diagnose(folder) if each.severity != "note"] == []
    assert "marker-not-added" in [each.code for each in diagnose(folder.to_str().encode())]
