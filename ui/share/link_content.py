"""Puts what a visitor sees into a link's content."""

from __future__ import annotations

from tokenloupe.engine.folder.hub import OnHub
from tokenloupe.engine.schema.document import Json
from tokenloupe.ui.compare.state import current_bench
from tokenloupe.ui.learn.state import TRAINING, LearnState
from tokenloupe.ui.learn.trainer_state import TrainerState
from tokenloupe.ui.share.fields import FIELDS
from tokenloupe.ui.state.opened_file import Draft, Opened
from tokenloupe.ui.state.samples import offered
from tokenloupe.ui.state.session import Session

_OF_TRAINING = ("corpus", "alphabet", "merges", "merges_made")


def content(workspace: Session, page: str) -> dict[str, Json]:
    """`left_out` names the text files and corpora that a link cannot hold."""
    values = {field.name: field.read(workspace) for field in FIELDS[page]}
    left_out = []
    if "input" in values and workspace.mode == "Text file" and workspace.text_file:
        left_out.append(workspace.text_file.name)
    files = {"diagnose": workspace.subject, "pipeline": workspace.traced}
    if file := files.get(page, workspace.loaded):
        values["tokenizer"] = _tokenizer(file)

    if page == "pipeline" and (showing := workspace.showing) and showing.example:
        values |= _borrowed(showing.example, showing.pair)
        values |= {"skip_special_tokens": not showing.is_ids}
        if showing.is_ids:
            values |= {"input": "ids", "ids": showing.example.text}
    elif page == "compare":
        bench = current_bench()
        if bench.rival == "file" and bench.loaded:
            values["other"] = _tokenizer(bench.loaded)
        if borrowed := bench.borrowed:
            values |= _borrowed(borrowed.text, borrowed.pair)
        if values["topic"] == "corpus" and bench.corpus_source == "Upload" and bench.corpus_file:
            left_out.append(bench.corpus_file.name)
    elif page == "learn":
        learning, teaching = workspace.part_of(LearnState), workspace.part_of(TrainerState)
        if learning.lesson != TRAINING:
            values |= dict.fromkeys(_OF_TRAINING)
        elif teaching.from_file and teaching.file:
            left_out.append(teaching.file.name)
        if not learning.uses_loaded:
            values["tokenizer"] = None
    values |= {"page": page, "left_out": left_out or None}
    return {name: value for name, value in values.items() if value is not None}


def files_left_out(values: dict[str, Json]) -> list[str]:
    tokenizers = (values.get(key, {}) for key in ("tokenizer", "other"))
    return [*(each["file"] for each in tokenizers if "file" in each), *values.get("left_out", [])]


def _borrowed(text: Draft, pair: Draft | None) -> dict[str, Json]:
    """What is drawn in place of the visitor's own text, which stays out of the link."""
    options = {"escapes": False, "add_special_tokens": True, "has_pair": pair is not None}
    return {
        "input": "text",
        "text": text.text,
        "pair": pair.text if pair else "",
        "ids": "",
        **options,
    }


def _tokenizer(file: Opened) -> dict[str, Json]:
    original = file.edits.original.tokenizer
    samples = (
        name
        for name, sample in offered().items()
        if (file.source == "Sample" and sample.title == file.name)
        or (original and sample.tokenizer is original)
    )
    if isinstance(file.origin, OnHub):
        result: dict[str, Json] = {"hub": file.origin.repo_id}
    elif name := next(samples, None):
        result = {"sample": name}
    else:
        result = {"file": file.name}  # a name alone, never a path
    edits = [{"title": edit.title, "patch": edit.patch} for edit in file.edits.made]
    return result | {"edits": edits} if edits else result
