"""`transformers:` gives the IDs and the text that AutoTokenizer gives."""

from dataclasses import astuple

import pytest

from support.length import IS_LONG
from support.model_folders import auto_tokenizer_results, random_folder
from support.texts import mixed_cases
from tokenloupe.engine import ModelFolder
from tokenloupe.engine.folder import Failure, Output, TransformersError

FOLDERS, TEXTS = (400, 40) if IS_LONG else (30, 15)
SPACED = ("the cat . I do n't ! it 's ' a ' , we 've ? I 'm , we 're", None, True)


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
