"""Puts what a visitor sees into a link's content."""

from tokenloupe.engine.folder import OnHub
from tokenloupe.engine.schema import Json
from tokenloupe.ui.compare.state import OTHER_SLOT, Against, CompareState
from tokenloupe.ui.learn.state import TRAINING, LearnState, TrainerState
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.state.inputs import InputMode
from tokenloupe.ui.state.opened_file import OpenedFile, SourceKind
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.samples import offered
from tokenloupe.ui.state.session import Session

_OF_TRAINING = ("corpus", "alphabet", "merges", "merges_made")


def content(session: Session, page: str) -> dict[str, Json]:
    """Returns a link's content. `left_out` names the files that it cannot hold."""
    values = {field.name: field.read(session) for field in PAGES[page].share_fields}
    left_out = []
    if "input" in values and session.inputs.mode == InputMode.FILE and session.inputs.text_file:
        left_out.append(session.inputs.text_file.name)
    files = {"diagnose": session.main.latest, "pipeline": session.traced}
    if file := files.get(page, session.main.loaded):
        values["tokenizer"] = _tokenizer(file)

    if page == "pipeline" and (example := session.example) and example.text:
        values |= _substitute(example.text, example.pair)
        values |= {"skip_special_tokens": not example.is_ids}
        if example.is_ids:
            values |= {"input": "ids", "ids": example.text.text}
    elif page == "compare":
        state = session.state(CompareState)
        if state.against == Against.FILE and (other := session.slot(OTHER_SLOT).loaded):
            values["other"] = _tokenizer(other)
        if found := state.found_text:
            values |= _substitute(found.text, found.pair)
        if values["topic"] == "corpus" and state.is_corpus_uploaded and state.corpus_file:
            left_out.append(state.corpus_file.name)
    elif page == "learn":
        learn, trainer = session.state(LearnState), session.state(TrainerState)
        if learn.lesson != TRAINING:
            values |= dict.fromkeys(_OF_TRAINING)
        elif trainer.from_file and trainer.file:
            left_out.append(trainer.file.name)
        if not learn.uses_loaded:
            values["tokenizer"] = None
    values |= {"page": page, "left_out": left_out or None}
    return {name: value for name, value in values.items() if value is not None}


def files_left_out(values: dict[str, Json]) -> list[str]:
    tokenizers = (values.get(key, {}) for key in ("tokenizer", "other"))
    return [*(each["file"] for each in tokenizers if "file" in each), *values.get("left_out", [])]


def _substitute(text: Draft, pair: Draft | None) -> dict[str, Json]:
    """Returns the fields for a text that is drawn in place of the visitor's own."""
    options = {"escapes": False, "add_special_tokens": True, "has_pair": pair is not None}
    return {
        "input": "text",
        "text": text.text,
        "pair": pair.text if pair else "",
        "ids": "",
        **options,
    }


def _tokenizer(file: OpenedFile) -> dict[str, Json]:
    original = file.edits.original.loaded
    samples = (
        name
        for name, sample in offered().items()
        if (file.kind == SourceKind.SAMPLE and sample.title == file.name)
        or (original and sample.tokenizer is original)
    )
    if isinstance(file.source, OnHub):
        result: dict[str, Json] = {"hub": file.source.repo_id}
    elif name := next(samples, None):
        result = {"sample": name}
    else:
        result = {"file": file.name}  # a name alone, never a path
    edits = [{"title": edit.title, "patch": edit.patch} for edit in file.edits.made]
    return result | {"edits": edits} if edits else result
