"""Published tokenizers, as they are and with faults planted in them."""

import json
import random
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from support import configs as c
from support.length import IS_LONG
from support.published import SOURCES
from tokenloupe.engine import diagnose
from tokenloupe.engine.diagnosis import all_findings
from tokenloupe.engine.diagnosis.finding import put, remove
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.jobs import finish
from tokenloupe.engine.schema.document import child

WARNINGS = {
    "all-MiniLM-L6-v2": {"truncation-saved", "padding-saved"},
    "t5-small": {"transformers-differs"},
    "flan-t5-small": {"transformers-differs"},
    "SmolLM2-135M-Instruct": {"transformers-differs"},
    "whisper-tiny": {"transformers-differs", "config-removes-spaces"},  # it skips timestamps
    "ModernBERT-base": {"config-removes-spaces"},
}


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: Path(source).name)
def test_a_published_file_gets_no_error_and_only_true_warnings(source, hub_file):
    is_local = isinstance(source, Path)
    data = (source if is_local else hub_file(source)).read_bytes()
    beside = (
        None if is_local else Path(hf_hub_download(source, "tokenizer_config.json")).read_bytes()
    )
    found = diagnose(data, tokenizer_config=beside)
    name = Path(source).name.removesuffix(".json")
    assert {each.code for each in found if each.severity != "note"} == WARNINGS.get(name, set())
    # WARNINGS has the one finding that is on transformers, not on the files.
    assert len({each.code for each in found} - {"transformers-differs"}) <= 6


def faults(document):
    """Each as the component at fault, and a patch."""
    model = document["model"]
    vocabulary, is_list = model["vocab"], isinstance(model["vocab"], list)
    entries = [entry[0] for entry in vocabulary] if is_list else list(vocabulary)
    word = next(entry for entry in entries[len(entries) // 2 :] if entry[1:].isalpha())
    yield "/decoder", put("/decoder", None)
    others = [c.byte_level(), c.metaspace(), c.typed("WordPiece", prefix="##", cleanup=True)]
    for other in others:
        if other["type"] not in json.dumps(document["decoder"]):
            yield "/decoder", put("/decoder", other)
    yield "/truncation", put("/truncation", c.truncation(512))
    if is_list:
        yield "/model", put("/model/unk_id", None)
        yield "/model", put("/model/unk_id", entries.index(word))
    else:
        yield "/model", put("/model/unk_token", "<nowhere>")
        yield "/model", put("/model/unk_token", word)
        yield "/model", put(child("/model/vocab", word), vocabulary[word] + 1)
        yield "/model", put(child("/model/vocab", word), 999_999)
        yield "/model", remove(child("/model/vocab", word))
    for byte in ("<0x41>", "<0xE2>", "Ā", "ÿ") if "merges" in model else ():
        if byte in vocabulary:
            yield "/model", remove(child("/model/vocab", byte))
    if document["added_tokens"]:
        yield "/added_tokens", put("/added_tokens/0/id", 77)


SAMPLES = ["bert-wordpiece", "gpt2-bytelevel", "llama-bytefallback", "t5-unigram"]
UNIGRAM = "/xlm-roberta-base" if IS_LONG else "/t5-small"
PLANTED_IN = [
    *(c.SAMPLES / f"{name}.json" for name in SAMPLES),
    *(
        each
        for each in SOURCES
        if isinstance(each, Path)
        or each.values[0].endswith(("/gpt2", UNIGRAM, "/bert-base-uncased"))
    ),
]


@pytest.mark.parametrize("source", PLANTED_IN, ids=lambda source: Path(source).name)
@pytest.mark.slow
def test_a_planted_fault_is_found_at_its_component(source, hub_file):
    healthy = ModelFolder.open(
        (source if isinstance(source, Path) else hub_file(source)).read_bytes()
    )
    known = finish(all_findings(healthy, ""))
    planted = list(faults(healthy.document))
    if not IS_LONG and not isinstance(source, Path):
        planted = random.Random(0).sample(planted, 2)
    for component, operation in planted:
        found = finish(all_findings(healthy.patched([operation]), ""))
        new = [each for each in found if each not in known and each.severity != "note"]
        assert any(each.pointer.startswith(component) for each in new), operation
