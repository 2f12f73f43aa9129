"""Pipeline's inputs for a prompt and its completion, a stream of IDs, and words with labels."""

import json
from collections.abc import Iterable
from functools import partial

import streamlit as st

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.id_lists import read_id_rows
from tokenloupe.engine.model_io import align_labels, join_completion, read_words, stream
from tokenloupe.engine.wording import count
from tokenloupe.render.pipeline.model_io import completion_view, stream_view, words_view
from tokenloupe.ui.pipeline import id_input
from tokenloupe.ui.pipeline.state import ModelIoState
from tokenloupe.ui.state.inputs import InputMode
from tokenloupe.ui.state.samples import START_TEXT
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import component, editor
from tokenloupe.ui.widgets.parse_input import unescape

MAX_STREAMED_IDS = 1000
MAX_WORDS = 5000


def _completion(session: Session, tokenizer: Tokenizer) -> None:
    state = session.state(ModelIoState)
    drafts = {"Prompt": state.prompt, "Completion": state.completion, "Stop string": state.stop}
    for column, (label, draft) in zip(st.columns([2, 2, 1]), drafts.items(), strict=True):
        with column, st.container(gap="xxsmall"):
            st.caption(label)
            editor(draft, label.lower().replace(" ", "_"), label, "None")
    read = unescape if session.inputs.escapes else str
    prompt, completion, stop = (read(draft.text) for draft in drafts.values())
    join = partial(join_completion, tokenizer, prompt, completion)
    result = state.memoize("completion", (tokenizer, prompt, completion), join)
    component("result", completion_view(tokenizer, result, stop), "completion_result")


def _streaming(session: Session, tokenizer: Tokenizer) -> None:
    inputs = session.inputs
    editor(inputs.ids, "ids_editor", "IDs", id_input.PLACEHOLDER)
    rows = read_id_rows(inputs.ids.text)
    ids, skips = rows[min(inputs.ids_row, len(rows) - 1)].ids, inputs.skip_special_tokens
    with st.container():
        if not ids:
            text = inputs.text.text[: 4 * MAX_STREAMED_IDS] or START_TEXT
            ids = list(tokenizer.encode(text, add_special_tokens=False).ids)
            st.caption("These are the IDs of your text.")
        if len(ids) > MAX_STREAMED_IDS:
            st.caption(f"The first {MAX_STREAMED_IDS:,} of {len(ids):,} IDs are streamed.")
    view = session.memoize(
        "stream",
        (tokenizer, ids, skips),
        lambda: stream_view(list(stream(tokenizer, ids[:MAX_STREAMED_IDS], skips))),
    )
    component("result", view, "stream_result")


def _words(session: Session, tokenizer: Tokenizer) -> None:
    state, adds = session.state(ModelIoState), session.inputs.add_special_tokens
    editor(state.words, "words_editor", "Words", 'Words with spaces between them, or ["a", "list"]')
    editor(state.tags, "tags_editor", "Tags", "A tag for each word, if you have them")
    st.toggle("Label every token of a word", **state.bound("labels_every_token"))
    words, tags = read_words(state.words.text, "words"), read_words(state.tags.text, "tags")
    if len(words) > MAX_WORDS:
        raise TokenizerError(f"There are {len(words):,} words, and this page takes {MAX_WORDS:,}.")
    has_tags = len(tags) == len(words)
    given = [int(tag) if tag.isdecimal() and len(tag) < 10 else tag for tag in tags]
    encoding = tokenizer.encode(words, add_special_tokens=adds, is_pretokenized=True)
    per_word = given if has_tags else range(len(words))
    labels = align_labels(encoding, per_word, every_token=state.labels_every_token)
    view = words_view(tokenizer, words, encoding, labels)
    if tags and not has_tags:
        counts = f"{count(len(tags), 'tag')} for {count(len(words), 'word')}"
        view["summary"] += f" There are {counts}, so each word's number is its label."
    component("result", view, "words_result")
    columns: dict[str, Iterable[object]] = {
        "input_ids": encoding.ids,
        "word_ids": encoding.word_ids,
        "labels": labels,
    }
    lines = (f'"{name}": {json.dumps([*it], ensure_ascii=False)}' for name, it in columns.items())
    st.code("{" + ",\n ".join(lines) + "}", language="json", wrap_lines=True)


INPUTS = {InputMode.COMPLETION: _completion, InputMode.STREAM: _streaming, InputMode.WORDS: _words}
