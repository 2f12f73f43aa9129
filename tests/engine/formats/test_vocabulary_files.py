"""vocab.txt, vocab.json with merges.txt, and a CTC vocab.json give the IDs of transformers."""

import json
import re

import pytest
import tokenizers

from support import formats as f
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.formats.table import import_files

CONFIGS = ["config.json", "tokenizer_config.json"]
PUBLISHED = {
    "dslim/bert-base-NER": [*CONFIGS, "vocab.txt", "special_tokens_map.json"],
    "google-bert/bert-base-uncased": [*CONFIGS, "vocab.txt"],
    "openai-community/gpt2": [*CONFIGS, "vocab.json", "merges.txt"],
    "FacebookAI/roberta-base": [*CONFIGS, "vocab.json", "merges.txt"],
    "facebook/wav2vec2-base-960h": [*CONFIGS, "vocab.json", "special_tokens_map.json"],
}
MARKERS = [
    "[CLS]",
    "[MASK]",
    "<s>",
    "<mask>",
    "<pad>",
    "<|endoftext|>",
    "<new>",
    "NewWord",
    "|",
    "ch",
]
CTC = ["<pad>", "<s>", "</s>", "<unk>", "|", *"ETAONIHSRDLU'ÉДeto", "ch"]


def encoded(files):
    return {
        name: each if isinstance(each, bytes) else json.dumps(each).encode()
        for name, each in files.items()
    }


def assert_same(files, folder, excuses=None):
    from transformers import AutoTokenizer  # it takes seconds, which collection should not

    for name, data in encoded(files).items():
        (folder / name).write_bytes(data)
    native, converted = AutoTokenizer.from_pretrained(folder), f.Converted(encoded(files))
    excuses = excuses or {}
    if not native.is_fast:  # `str.strip` takes U+001C to U+001F for whitespace
        excuses["separator"] = lambda text, *_: re.search(
            r"[>h]\s*[\x1c-\x1f]|[\x1c-\x1f]\s*[<c]", text
        )
    converted.assert_same(native.encode, f.texts(MARKERS), excuses)
    assert converted.ids("one", "two") == native.encode("one", "two")
    assert converted.origin.assumptions == []
    return converted


@pytest.mark.hub
@pytest.mark.parametrize("repo_id", PUBLISHED)
def test_published_folders(repo_id, tmp_path):
    files = {name: f.downloaded(repo_id, name).read_bytes() for name in PUBLISHED[repo_id]}
    assert sorted(assert_same(files, tmp_path).origin.files) == sorted(files)


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    def files(tokenizer, **options):
        folder = tmp_path_factory.mktemp("trained")
        tokenizer.train_from_iterator(
            f.texts(count=400, seed=1), 900, show_progress=False, **options
        )
        tokenizer.save_model(str(folder))
        return {path.name: path.read_bytes() for path in folder.iterdir()}

    wordpiece = files(tokenizers.BertWordPieceTokenizer(lowercase=False))
    bpe = files(tokenizers.ByteLevelBPETokenizer(), special_tokens=["<s>", "<|endoftext|>"])
    return {
        **dict.fromkeys(["Bert", "DistilBert", "MPNet"], wordpiece),
        **dict.fromkeys(["GPT2", "Roberta", "Bart", "Qwen2"], bpe),
        "CLIP": files(
            tokenizers.CharBPETokenizer(),
            special_tokens=["<|endoftext|>"],
        ),
        "Wav2Vec2CTC": encoded({"vocab.json": {token: n for n, token in enumerate(CTC)}}),
    }


ADDED = {
    "9001": {"content": "NewWord", "special": False, "normalized": True},
    "9000": {"content": "<new>", "special": True, "normalized": False, "lstrip": True},
}
SETTINGS = {
    "defaults": ({}, {}),
    "switches": (
        {"do_lower_case": False, "strip_accents": True, "tokenize_chinese_chars": False}
        | {"add_prefix_space": True, "add_bos_token": True, "add_eos_token": True},
        {},
    ),
    "added tokens": ({"added_tokens_decoder": ADDED, "pad_token": "<pad>"}, {}),
    "older files": (
        {"additional_special_tokens": ["<new>"]},
        {
            "added_tokens.json": {"NewWord": 9000},
            "special_tokens_map.json": {"mask_token": {"content": "<mask>", "lstrip": True}},
        },
    ),
}


@pytest.mark.parametrize("setting", SETTINGS)
@pytest.mark.parametrize(
    "family",
    ["Bert", "DistilBert", "MPNet", "GPT2", "Roberta", "Bart", "Qwen2", "CLIP", "Wav2Vec2CTC"],
)
@pytest.mark.slow
def test_trained_vocabularies(family, setting, trained, tmp_path):
    config, others = SETTINGS[setting]
    config = {"tokenizer_config.json": config | {"tokenizer_class": f"{family}Tokenizer"}}
    assert_same(trained[family] | config | others, tmp_path)


@pytest.mark.slow
def test_a_ctc_vocabulary_for_each_language_in_upper_case(tmp_path):
    upper = {token: n for n, token in enumerate(CTC[:-4])}
    config = {"tokenizer_class": "Wav2Vec2CTCTokenizer", "target_lang": "b", "do_lower_case": True}
    files = {
        "vocab.json": {"a": {"x": 0, "y": 1, "z": 2}, "b": upper},
        "tokenizer_config.json": config,
    }
    longer = {"longer capital": lambda text, *_: len(text.upper()) > len(text)}
    converted = assert_same(files, tmp_path, longer)
    assert converted.ours.decode([11, 11, 5, 15, 0, 15, 8, 4, 7]) == "HELLO A"


@pytest.mark.parametrize(
    ("family", "config", "assumption"),
    [
        ("Bert", None, "without lowercasing, as it has capitals"),
        ("Bert", {"tokenizer_class": "BertJapaneseTokenizer"}, 'names "BertJapaneseTokenizer"'),
        ("GPT2", None, "so GPT2Tokenizer was assumed"),
        ("CLIP", None, "so CLIPTokenizer was assumed"),
        ("Wav2Vec2CTC", None, "so Wav2Vec2CTCTokenizer was assumed"),
    ],
)
def test_what_was_assumed_is_said(family, config, assumption, trained):
    files = {f"file {n}": data for n, data in enumerate(trained[family].values())}
    files |= encoded({"tokenizer_config.json": config}) if config else {}
    [said] = import_files(files).origin.assumptions
    assert assumption in said


@pytest.mark.parametrize(
    ("family", "changes", "message"),
    [
        ("Bert", {"vocab.txt": b"a\nb\nc\n"}, r'lacks the unknown token "\[UNK\]"'),
        ("Bert", {"config.json": b"{"}, "config.json cannot be read"),
        ("Bert", {"tokenizer_config.json": {"do_lower_case": "no"}}, "should hold true or false"),
        ("GPT2", {"merges.txt": b"#version\nq zzz\n"}, 'Line 2 of merges.txt, "q zzz"'),
        ("GPT2", {"merges.txt": None}, "together with the merges.txt"),
        ("GPT2", {"vocab.json": b'{"a": 0, "b": 1, "c": 2, "d'}, "cut short"),
    ],
)
def test_inconsistent_files_are_refused(family, changes, message, trained):
    files = {name: data for name, data in (trained[family] | changes).items() if data}
    with pytest.raises(TokenizerError, match=message):
        import_files(encoded(files))
