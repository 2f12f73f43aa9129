"""Findings about a model's folder, and about what transformers makes of it."""

import json
import os
from dataclasses import astuple
from pathlib import Path

import pytest

from support import configs as c
from support.length import IS_LONG
from support.model_folders import auto_tokenizer_results, random_folder, sample, write_folder
from tokenloupe.cli import main
from tokenloupe.engine import ModelFolder, diagnose
from tokenloupe.engine.diagnosis import discarded_edits, early_findings
from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.rules.transformers import on_probes
from tokenloupe.engine.diagnosis.transformers_probe import TransformersProbe
from tokenloupe.engine.folder import Files, Output, transformers_process
from tokenloupe.engine.jobs import finish

FAULTS = Path(__file__).parents[2] / "folder-faults"
HEALTHY = "prefix-space-not-applied"
CONFIG, GENERATION = "tokenizer_config.json", "generation_config.json"
GENERIC = {"tokenizer_class": "PreTrainedTokenizerFast"}
BERT = {"tokenizer_class": "BertTokenizer"}


def folder_of(tokenizer, config=None, **files):
    """Each keyword is a file's name, with _ for its last dot."""
    named = {".".join(name.rsplit("_", 1)): data for name, data in files.items()}
    named |= {"tokenizer.json": tokenizer} | ({} if config is None else {CONFIG: config})
    contents = {n: d if isinstance(d, bytes) else json.dumps(d).encode() for n, d in named.items()}
    return ModelFolder.open(Files(contents))


def by_code(folder, text=""):
    return {each.code: each for each in diagnose(folder, text)}


def faults(folder):
    return [each for each in diagnose(folder) if each.severity != "note"]


def chat_tokenizer():
    """Has <|eod|> 269, <|open|> 270 and <|close|> 271."""
    return json.loads((FAULTS / "stop-id-not-end-of-turn/fixed/tokenizer.json").read_bytes())


@pytest.fixture
def no_transformers(monkeypatch):
    def fail(self):
        raise self._import_failure("ModuleNotFoundError: No module named 'transformers'")

    monkeypatch.delenv("TOKENLOUPE_PYTHON", raising=False)
    monkeypatch.setattr(transformers_process, "_workers", {})
    monkeypatch.setattr(transformers_process.Worker, "_start", fail)


@pytest.mark.parametrize("name", sorted(set(os.listdir(FAULTS)) - {HEALTHY}))  # noqa: PTH208
@pytest.mark.mostly_slow
def test_a_fault_is_found_at_its_file_and_field_and_not_in_its_twin(name):
    case = json.loads((FAULTS / name / "case.json").read_bytes())
    broken, fixed = (ModelFolder.open(FAULTS / name / each) for each in ("broken", "fixed"))
    assert {(each.file, each.pointer) for each in faults(broken)} == {(case["file"], case["where"])}
    assert faults(fixed) == []


def test_a_missing_stop_id_is_an_error_as_it_is_on_a_conversation(no_transformers):
    source = FAULTS / "stop-id-not-end-of-turn/broken"
    [found] = faults(ModelFolder.open(source))
    assert (found.code, found.severity, bool(found.patch)) == ("stop-id-missing", "error", True)
    assert main(["check", str(source)]) == 1


def test_early_findings_do_not_start_transformers(monkeypatch):
    monkeypatch.setattr(ModelFolder, "ask_transformers", None)
    folder = ModelFolder.open(FAULTS / "stop-id-not-end-of-turn/broken")
    template = folder.chat_templates["default"].source + "{{ unk_token }}"  # a class may set it
    found = finish(early_findings(folder.with_file("chat_template.jinja", template.encode())))
    assert (found[0].code, found[0].severity) == ("stop-id-missing", "error")
    assert [each.patch for each in found] == [None] * len(found)


def test_the_healthy_folder_gets_no_warning_and_is_not_changed(tmp_path):
    source = FAULTS / HEALTHY / "broken"
    assert main(["check", str(source), "--strict", "--fix", str(tmp_path)]) == 0
    assert ModelFolder.open(tmp_path).contents == ModelFolder.open(source).contents
    assert by_code(ModelFolder.open(source))["config-ignored"].pointer == "/add_prefix_space"


@pytest.mark.parametrize("name", ["class-replaces-pre-tokenizer", "stop-id-not-end-of-turn"])
@pytest.mark.slow
def test_check_fixes_the_file_that_the_finding_names(name, tmp_path, capsys):
    case, source = json.loads((FAULTS / name / "case.json").read_bytes()), FAULTS / name / "broken"
    main(["check", str(source), "--fix", str(tmp_path)])
    assert f"in {case['file']} at {case['where']}" in capsys.readouterr().out
    before, after = ModelFolder.open(source), ModelFolder.open(tmp_path)
    assert [n for n in after.contents if after.contents[n] != before.contents[n]] == [case["file"]]
    assert faults(after) == []
    assert after.ask_transformers().roles == before.ask_transformers().roles


def cased_bert():
    file = sample("bert-wordpiece")
    file["normalizer"]["lowercase"] = False
    return file


@pytest.mark.parametrize(
    ("config", "pointers"),
    [
        (BERT, {"/do_lower_case"}),
        (GENERIC | {"split_special_tokens": True}, {"/split_special_tokens"}),
        (BERT | {"split_special_tokens": True}, {"/do_lower_case", "/split_special_tokens"}),
    ],
)
@pytest.mark.mostly_slow
def test_the_keys_responsible_are_named_and_fixed(config, pointers):
    folder = folder_of(cased_bert(), config)
    found = by_code(folder)["transformers-differs"]
    assert (found.file, set(found.pointers)) == (CONFIG, pointers)
    assert folder.ask_transformers().loaded_by.version in found.message
    ours = [Output.of(folder.tokenizer, found.example)]
    assert folder.ask_transformers().run([found.example]) != ours
    assert folder.patched(found.patch, file=CONFIG).ask_transformers().run([found.example]) == ours


def test_a_class_that_makes_a_token_special_is_the_cause():
    file = sample("bert-wordpiece")
    file["added_tokens"][4]["special"] = False  # [MASK]
    found = by_code(folder_of(file, BERT))["transformers-differs"]
    assert (found.pointers, found.changes_ids) == (("/tokenizer_class",), False)
    assert {"/pad_token", "/mask_token"} & {each["path"] for each in found.patch} == {"/pad_token"}


@pytest.mark.slow
def test_the_users_own_text_is_tried():
    file = sample("bert-wordpiece")
    steps = [c.replace("zzq", "the"), file["normalizer"]]
    folder = folder_of(file | {"normalizer": c.typed("Sequence", normalizers=steps)}, BERT)
    assert "transformers-differs" not in by_code(folder)
    found = by_code(folder, "zzq")["transformers-differs"]
    assert (found.pointer, found.example) == ("/tokenizer_class", "zzq")


MASK = {"content": "[MASK]"}


@pytest.mark.parametrize(
    ("config", "code", "pointer", "has_fix"),
    [
        ({"added_tokens_decoder": {"999": MASK}}, "added-tokens", "/added_tokens/4/id", False),
        (
            {"added_tokens_decoder": {"4": MASK | {"single_word": True, "special": True}}},
            "added-tokens",
            "/added_tokens/4/single_word",
            True,
        ),
        ({"eos_token": "<|end|>"}, "special-tokens", "/added_tokens", True),
        (
            BERT | {"tokenize_chinese_chars": False},
            "options",
            "/normalizer/handle_chinese_chars",
            True,
        ),
    ],
)
@pytest.mark.mostly_slow
def test_tokenizer_config_json_is_held_against_the_file(config, code, pointer, has_fix):
    folder = folder_of(sample("bert-wordpiece"), GENERIC | config)
    found = by_code(folder)[f"config-{code}"]
    assert (found.severity, found.file, found.pointer) == ("warning", "tokenizer.json", pointer)
    assert (found.patch is not None) == has_fix
    if has_fix:
        assert faults(folder.patched(found.patch)) == []


@pytest.mark.parametrize(
    "config",
    [
        {"do_lower_case": False},
        {"bos_token": "[CLS]", "add_bos_token": False},
        {"eos_token": "[CLS]", "add_eos_token": True},
    ],
)
def test_a_key_that_transformers_ignores_is_only_a_note(config):
    folder = folder_of(sample("bert-wordpiece"), GENERIC | config)
    assert faults(folder) == []
    assert by_code(folder)["config-ignored"].pointer == f"/{list(config)[-1]}"


@pytest.mark.slow
def test_no_fix_takes_a_token_out_of_the_config():
    found = by_code(folder_of(sample("bert-wordpiece"), GENERIC | {"eos_token": "<|end|>"}))
    differs = found["transformers-differs"]
    assert (differs.pointer, differs.patch) == ("/eos_token", None)


def test_a_refusal_is_a_finding_at_its_key():
    found = by_code(folder_of(sample("bert-wordpiece"), GENERIC | {"eos_token": 5}))
    refusal = found["transformers-refuses"]
    assert (refusal.severity, refusal.file, refusal.pointer) == ("error", CONFIG, "/eos_token")


def test_a_folder_with_its_own_code_is_not_blamed():
    config = {"tokenizer_class": "Own", "auto_map": {"AutoTokenizer": ["own.Own", None]}}
    folder = folder_of(sample("bert-wordpiece"), config)
    assert faults(folder) == []
    assert "own code" in by_code(folder)["transformers-not-asked"].message


def test_without_transformers_only_the_files_are_compared(no_transformers):
    file = sample("bert-wordpiece") | {"padding": c.padding() | {"pad_token": "[PAD]", "pad_id": 0}}
    config = BERT | {"do_lower_case": False, "pad_token": "[MASK]"}
    found = by_code(folder_of(file, config | {"added_tokens_decoder": {"9": {"content": "<x>"}}}))
    assert "tokenloupe[transformers]" in found["transformers-not-asked"].message
    claims = {code: each for code, each in found.items() if code.startswith("config-")}
    assert {code: each.pointer for code, each in claims.items()} == {
        "config-added-tokens": "/added_tokens",
        "config-special-tokens": "/padding/pad_id",
    }
    assert not any("transformers" in each.message for each in claims.values())
    assert discarded_edits(folder_of(file, BERT), folder_of(cased_bert(), BERT)) == []


def test_a_lone_tokenizer_does_not_start_transformers(monkeypatch):
    monkeypatch.setattr(transformers_process, "_workers", {})
    assert not any("transformers" in code for code in by_code(folder_of(cased_bert()), "The"))
    assert transformers_process._workers == {}


TEMPLATE = b"{% for m in messages %}<|open|>{{ m.content }}<|close|>{% endfor %}"
EOS = {"eos_token": "<|close|>"}
DISAGREEMENTS = [
    ({"config": b"{"}, "config-unreadable", CONFIG, ""),
    ({"config_json": b"["}, "folder-file-unreadable", "config.json", ""),
    ({"vocab_json": b"["}, "folder-file-unreadable", "vocab.json", ""),
    ({"chat_template_jinja": b"\xff"}, "folder-file-unreadable", "chat_template.jinja", ""),
    ({"vocab_json": {"a": 1}}, "vocabularies-differ", "vocab.json", "/a"),
    ({"vocab_txt": b"!\n"}, "vocabularies-differ", "vocab.txt", ""),
    ({"merges_txt": b"#version: 0.2\nx y\n"}, "vocabularies-differ", "merges.txt", ""),
    ({"added_tokens_json": {"<|eod|>": 7}}, "vocabularies-differ", "added_tokens.json", "/<|eod|>"),
    (
        {"config_json": {"text_config": {"vocab_size": 271}}},
        *("id-beyond-vocab-size", "config.json", "/text_config/vocab_size"),
    ),
    (
        {"config": EOS, "config_json": {"eos_token_id": -1}},
        *("special-ids-differ", "config.json", "/eos_token_id"),
    ),
    (
        {"config_json": {"bos_token_id": 1}, "generation_config_json": {"bos_token_id": 2}},
        *("special-ids-differ", "config.json", "/bos_token_id"),
    ),
    (
        {"config": {"pad_token": "<|eod|>"}, "generation_config_json": {"pad_token_id": 0}},
        *("special-ids-differ", GENERATION, "/pad_token_id"),
    ),
    (
        {"config": EOS, "special_tokens_map_json": {"eos_token": "<|eod|>"}},
        *("special-ids-differ", "special_tokens_map.json", "/eos_token"),
    ),
    (
        {"chat_template_jinja": TEMPLATE, "generation_config_json": {"eos_token_id": [269]}},
        *("stop-id-missing", GENERATION, "/eos_token_id"),
    ),
    (
        {"chat_template_jinja": TEMPLATE.replace(b"close", b"shut")},
        *("template-marker-split", "chat_template.jinja", ""),
    ),
]


@pytest.mark.parametrize(("files", "code", "file", "pointer"), DISAGREEMENTS)
@pytest.mark.mostly_slow
def test_files_that_disagree(files, code, file, pointer, no_transformers):
    found = faults(folder_of(chat_tokenizer(), **files))
    found = [(each.code, each.file, each.pointer) for each in found if "chat-" not in each.code]
    assert found == [(code, file, pointer)]


@pytest.mark.slow
def test_files_that_agree(no_transformers):
    file = chat_tokenizer()
    merges = [each if isinstance(each, str) else " ".join(each) for each in file["model"]["merges"]]
    folder = folder_of(
        file,
        EOS | {"pad_token": "<|close|>"},
        config_json={"vocab_size": 300, "eos_token_id": 269, "pad_token_id": None},
        generation_config_json={"eos_token_id": [271, 269], "pad_token_id": 271},
        chat_template_jinja=b"{# <|old|> #}[INST]" + TEMPLATE,
        vocab_json=file["model"]["vocab"],
        merges_txt="\r\n".join(["#version: 0.2", *merges, ""]).encode(),
        added_tokens_json={"<|open|>": 270},
    )
    assert faults(folder) == []
    assert by_code(folder)["pad-is-eos"].pointer == "/pad_token"


def test_edits_that_the_class_discards():
    original = ModelFolder.open(FAULTS / "class-replaces-pre-tokenizer/broken")
    edited = original.patched(
        [
            {"op": "add", "path": "/normalizer", "value": c.typed("Lowercase")},
            {"op": "remove", "path": "/model/merges/0"},
        ]
    )
    assert discarded_edits(original, edited) == ["/normalizer"]
    assert discarded_edits(original, edited.with_config(json.dumps(GENERIC).encode())) == []


@pytest.mark.slow
def test_transformers_differs_exactly_where_a_probe_does(tmp_path, record_property):
    """AutoTokenizer is run apart from Tokenloupe's worker, on each folder and on its fixed copy."""
    questions, expectations, raised, named = [], [], 0, 0
    for seed in range(120 if IS_LONG else 6):
        random_folder(tmp_path / str(seed), seed)
        context = Context(folder := ModelFolder.open(tmp_path / str(seed)))
        found = {each.code: each for each in on_probes(context) if hasattr(each, "code")}
        if "transformers-refuses" in found or "transformers-not-asked" in found:
            questions.append((tmp_path / str(seed), []))
            expectations.append((None, None))
            continue
        cases = [(*probe, True) for probe in TransformersProbe(context).probes]
        alone = [list(astuple(Output.of(context.unlimited, *case))[:3]) for case in cases]
        differs = found.get("transformers-differs")
        questions.append((tmp_path / str(seed), cases))
        expectations.append((alone, differs is not None))
        raised += differs is not None
        named += bool(differs and "No key" not in differs.message)
        if differs and differs.patch:
            fixed = folder.patched(differs.patch, file=differs.file)
            files = {
                name.removesuffix(".json"): json.loads(d) for name, d in fixed.contents.items()
            }
            questions.append((write_folder(tmp_path / f"{seed}-fixed", **files), cases))
            expectations.append((alone, False))
    results = zip(questions, expectations, auto_tokenizer_results(questions), strict=True)
    wrong = [
        path.name
        for (path, _), (alone, differs), theirs in results
        if differs != (None if theirs is None else theirs != alone)
    ]
    assert wrong == []
    assert named > 0
    refused = expectations.count((None, None))
    fixes = len(questions) - seed - 1
    record_property(
        "report",
        f"transformers-differs on {seed + 1} folders: raised on {raised}, with a key on {named} "
        f"and a fix on {fixes}; {refused} do not load.",
    )
