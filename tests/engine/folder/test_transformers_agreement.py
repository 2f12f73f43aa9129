"""`transformers:` gives the IDs and the text that AutoTokenizer gives."""

import random
from array import array
from dataclasses import astuple

import pytest

from support.length import IS_LONG
from support.model_folders import auto_tokenizer_results, random_folder, sample, write_folder
from support.texts import mixed_cases
from tokenloupe.engine import ModelFolder
from tokenloupe.engine.folder import Failure, Output, TransformersError

FOLDERS, TEXTS = (400, 40) if IS_LONG else (24, 12)
SPACED = ("the cat . I do n't ! it 's ' a ' , we 've ? I 'm , we 're", None, True)


@pytest.mark.slow
def test_random_folders(tmp_path, record_property):
    questions = []
    for seed in range(FOLDERS):
        tokens = random_folder(tmp_path / str(seed), seed)
        # transformers takes an empty second text for none.
        cases = [(a, b or None, special) for a, b, special in mixed_cases(TEXTS, tokens, seed)]
        questions.append((tmp_path / str(seed), [SPACED, *cases]))
    loaded, wrong = [], {}
    for (path, cases), expected in zip(questions, auto_tokenizer_results(questions), strict=True):
        if expected is None:
            with pytest.raises(TransformersError) as caught:
                ModelFolder.open(f"transformers:{path}")
            assert caught.value.failure is Failure.REFUSED
            continue
        tokenizer = ModelFolder.open(f"transformers:{path}").tokenizer
        loaded.append(tokenizer.loaded_by)
        for case, theirs in zip(cases, expected, strict=True):
            if (ours := list(astuple(Output.of(tokenizer, *case))[:3])) != theirs:
                wrong.setdefault(path.name, (str(tokenizer.loaded_by), case, ours, theirs))
    assert wrong == {}
    assert len(loaded) >= FOLDERS * 2 / 3
    assert any(each.split_special_tokens for each in loaded)
    assert any(each.cleans_up_spaces for each in loaded)
    record_property(
        "report",
        f"transformers {loaded[0].version}: {len(loaded)} folders of "
        f"{len({each.class_name for each in loaded})} classes agree on {TEXTS + 1} texts each; "
        f"{FOLDERS - len(loaded)} more do not load there.",
    )


@pytest.mark.parametrize("tokenizer_class", ["T5Tokenizer", "PreTrainedTokenizerFast"])
def test_unigram_ties_are_broken_as_transformers_breaks_them(tokenizer_class, tmp_path):
    """`aaaaaaa` is `a aaa aaa` or `aaa aaa a`, by the last bit of the scores."""
    chance, file = random.Random(0), sample("t5-unigram")
    letters = [chr(code) for code in range(0x4E00, 0x4E80)]
    for token in [*letters, *(letter * 3 for letter in letters)]:
        file["model"]["vocab"].append([token, array("f", [chance.uniform(-13, -6)])[0]])
    config = {"tokenizer_class": tokenizer_class, "extra_ids": 0}
    folder = ModelFolder.open(write_folder(tmp_path, file, tokenizer_config=config))
    texts = [letter * 7 for letter in letters]
    theirs = folder.ask_transformers().run(texts)
    assert [Output.of(folder.as_transformers(), text) for text in texts] == theirs
    file_alone = [folder.tokenizer.encode(text).ids for text in texts]
    assert (file_alone != [each.ids for each in theirs]) == (tokenizer_class == "T5Tokenizer")
