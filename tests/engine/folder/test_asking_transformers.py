"""The process that runs transformers: its answers, its limits, and each way in which it fails."""

import json
import pickle
import venv
from dataclasses import replace

import pytest

from support import configs as c
from support.model_folders import sample, write_folder
from tokenloupe.engine import ModelFolder, Tokenizer
from tokenloupe.engine.folder import (
    CONFIG_NAME,
    Failure,
    Files,
    Output,
    TransformersError,
    transformers_process,
    transformers_version,
)

BERT, GPT2 = sample("bert-wordpiece"), sample("gpt2-bytelevel")


def folder(tokenizer=BERT, repo_id=None, model_config=None, **config):
    files = {"tokenizer.json": tokenizer, CONFIG_NAME: config, "config.json": model_config}
    contents = {name: json.dumps(each).encode() for name, each in files.items() if each is not None}
    return ModelFolder.open(Files(contents, repo_id=repo_id))


def failure(action, *arguments):
    with pytest.raises(TransformersError) as caught:
        action(*arguments)
    return caught.value.failure, str(caught.value)


def test_the_answer_has_the_class_and_the_special_tokens():
    bert = folder(tokenizer_class="BertTokenizer", pad_token="<new>")
    answer, size = bert.ask_transformers(), len(bert.tokenizer.get_vocab())
    assert str(answer.loaded_by) == f"BertTokenizer of transformers {transformers_version()}"
    assert (answer.roles["pad_token"], answer.role_id("pad_token")) == ("<new>", size)
    assert (answer.special_tokens["[SEP]"], answer.role_id("bos_token")) == (3, None)
    assert (answer.length, answer.max_id) == (size + 1, size)
    assert answer.run(["the", ("the", "the")]) == [
        Output([2, 91, 3], "[CLS] the [SEP]", "the"),
        Output([2, 91, 3, 91, 3], "[CLS] the [SEP] the [SEP]", "the the"),
    ]
    assert answer.run(["the"], add_special_tokens=False)[0].ids == [91]


def test_edits_are_what_transformers_is_given():
    bert = folder(tokenizer_class="BertTokenizer")
    cased = bert.patched([{"op": "add", "path": "/do_lower_case", "value": False}], CONFIG_NAME)
    assert bert.as_transformers().encode("The").tokens[1] == "the"
    assert cased.as_transformers().encode("The").tokens[1] != "the"
    edited = folder().patched([{"op": "add", "path": "/post_processor", "value": None}])
    assert edited.as_transformers().encode("the").ids == [91]


def test_what_the_document_omits_is_carried_over():
    file = BERT | {"decoder": None, "truncation": c.truncation(3), "padding": c.padding(20)}
    both = folder(file, split_special_tokens=True, clean_up_tokenization_spaces=True)
    ours, text = both.as_transformers(), "the [SEP] the ."
    assert Output.of(ours, text) == both.ask_transformers().run([text])[0]
    assert ours.encode(text).ids.count(3) == 1
    assert ours.decode(ours.encode("the the .").ids) == "the the."
    for copy in (ours.patched([]), both.through_transformers().patched([]).tokenizer):
        assert copy.encode(text).ids == ours.encode(text).ids
    assert (
        pickle.loads(pickle.dumps(both.through_transformers())).tokenizer.encode(text).ids
        == ours.encode(text).ids
    )


def test_an_added_token_decodes_as_in_the_release_that_was_asked():
    """tokenizers 0.22.2 gives its content, and 0.23.3 its normalized form."""
    tokens = [*BERT["added_tokens"], c.added("Fox", normalized=True)]
    ours = folder(BERT | {"added_tokens": tokens}).as_transformers()
    older = Tokenizer(ours.document, loaded_by=replace(ours.loaded_by, decodes_normalized=False))
    assert [each.decode(each.encode("FOX").ids) for each in (ours, older)] == ["fox", "Fox"]


def test_the_repositorys_name_can_decide_the_class():
    settings = {"tokenizer_class": "GPT2Tokenizer", "model_config": {"model_type": "gpt2"}}
    names = [
        folder(GPT2, repo_id, **settings).as_transformers().loaded_by.class_name
        for repo_id in (None, "deepseek-ai/deepseek-coder-1.3b-base")
    ]
    assert names == ["GPT2Tokenizer", "TokenizersBackend"]


def test_a_class_with_its_own_decoding_says_so():
    whisper = folder(GPT2, tokenizer_class="WhisperTokenizer")
    assert "decode" in whisper.as_transformers().loaded_by.own_methods
    assert folder().as_transformers().loaded_by.own_methods == ()


def test_a_folder_with_only_a_vocabulary_file_loads(tmp_path):
    (tmp_path / "vocab.txt").write_text("[PAD]\n[UNK]\n[CLS]\n[SEP]\n[MASK]\nthe\n")
    (tmp_path / "config.json").write_text('{"model_type": "bert"}')
    assert ModelFolder.open(f"transformers:{tmp_path}").tokenizer.encode("The").ids == [2, 5, 3]


def test_a_repeated_question_is_not_asked_again(monkeypatch):
    first = folder(model_max_length=77).ask_transformers()
    outputs, document = first.run(["the"]), first.tokenizer.document
    monkeypatch.setattr(transformers_process.Worker, "_ask", lambda *_: pytest.fail("asked again"))
    again = folder(model_max_length=77).ask_transformers()
    assert (again.run(["the"]), again.tokenizer.document) == (outputs, document)


@pytest.mark.slow
def test_one_process_serves_many_folders_and_is_replaced_if_it_dies():
    first = folder(model_max_length=1).ask_transformers()
    process = transformers_process.worker(None)._process
    for length in range(2, 6):
        folder(model_max_length=length).ask_transformers()
    assert first.run(["the"])[0].ids == [2, 91, 3]
    assert transformers_process.worker(None)._process is process
    process.kill()
    process.wait()
    assert first.run(["the the"])[0].ids == [2, 91, 91, 3]


def test_a_folder_that_transformers_refuses_gives_its_reason():
    kind, message = failure(folder().with_file(CONFIG_NAME, b"{oops").as_transformers)
    assert (kind, "JSONDecodeError" in message) == (Failure.REFUSED, True)


def test_a_text_that_fails_there_fails_alone():
    answer = folder(c.config(c.bpe("a", unk_token="?"), added_tokens=[])).ask_transformers()
    bad, good = answer.run(["x", "a"])
    assert (bad.ids, good.ids) == (None, [0])
    assert "Unk token" in bad.error


def test_a_class_in_pure_python_runs_but_has_no_pipeline():
    byt5 = folder(None, tokenizer_class="ByT5Tokenizer")
    assert byt5.ask_transformers().run(["a"])[0].ids == [100, 1]
    assert failure(byt5.as_transformers)[0] is Failure.NO_DOCUMENT


def test_the_folders_code_is_never_run(tmp_path):
    config = {"tokenizer_class": "Mine", "auto_map": {"AutoTokenizer": ["mine.Mine", None]}}
    write_folder(tmp_path, BERT, tokenizer_config=config)
    (tmp_path / "mine.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    kind, message = failure(ModelFolder.open(tmp_path).as_transformers)
    assert (kind, "custom code" in message) == (Failure.REFUSED, True)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("key", ["vocab", "vocab_file", "tokenizer_file", "init_inputs"])
def test_a_config_cannot_name_a_file_outside_the_folder(key, tmp_path):
    (tmp_path / "vocab.txt").write_text("[UNK]\noutside\n")
    write_folder(tmp_path, c.config(c.wordpiece(["outside"])))
    path = str(tmp_path / ("tokenizer.json" if key == "tokenizer_file" else "vocab.txt"))
    config = {"tokenizer_class": "BertTokenizer", key: [path] if key == "init_inputs" else path}
    files = {"vocab.txt": b"[UNK]\ninside\n", CONFIG_NAME: json.dumps(config).encode()}
    vocabulary = ModelFolder.open(Files(files)).as_transformers().get_vocab()
    assert {"inside", "outside"} & set(vocabulary) == {"inside"}


def test_an_environment_without_transformers_says_how_to_get_it(tmp_path, monkeypatch):
    venv.create(tmp_path)
    kind, message = failure(folder().as_transformers, tmp_path)
    assert (kind, "Install it there" in message) == (Failure.NOT_INSTALLED, True)
    monkeypatch.setattr("sys.executable", str(tmp_path / "bin/python"))
    assert 'pip install "tokenloupe[transformers]"' in failure(transformers_version)[1]


@pytest.mark.parametrize(
    ("script", "kind", "words"),
    [
        (None, Failure.CANNOT_RUN, "cannot be run: No such file"),
        ("echo hello", Failure.CANNOT_RUN, "Is it Python"),
        ("""echo '{"version": "5"}'; read line""", Failure.CANNOT_RUN, "ended without an answer"),
        ("""echo '{"error": "ImportError: x"}'""", Failure.CANNOT_RUN, "cannot be imported"),
        ("""echo '{"version": "5"}'; exec sleep 600""", Failure.TIMED_OUT, "no answer in 1 sec"),
    ],
)
def test_a_process_that_fails_says_how(script, kind, words, tmp_path, monkeypatch):
    monkeypatch.setattr(
        transformers_process, "REPLY_SECONDS", 1 if kind is Failure.TIMED_OUT else 60
    )
    if script:
        (tmp_path / "python").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "python").chmod(0o700)
    found, message = failure(folder().as_transformers, tmp_path / "python")
    assert (found, words in message) == (kind, True)
    assert transformers_process.worker(tmp_path / "python")._process is None
