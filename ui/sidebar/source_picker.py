"""Picks a tokenizer: a sample, an upload, a Hub id, pasted JSON or a path."""

from typing import Any

import streamlit as st

from tokenloupe.engine.files import File
from tokenloupe.engine.limits import TOKENIZER_FILE
from tokenloupe.ui import launch
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.opened_file import SourceKind
from tokenloupe.ui.state.samples import offered
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot
from tokenloupe.ui.widgets.basic import choice, escape_markdown, file_picker

SUGGESTED_HUB_IDS = [
    "openai-community/gpt2",
    "google-bert/bert-base-uncased",
    "FacebookAI/xlm-roberta-base",
    "google-t5/t5-small",
    "answerdotai/ModernBERT-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]


def show(slot: TokenizerSlot) -> None:
    """Draws the picker. What is picked is opened on the next run, by `load_pending`."""
    pickers = {
        SourceKind.SAMPLE: _sample,
        SourceKind.UPLOAD: _upload,
        SourceKind.HUB: _hub,
        SourceKind.PASTE: _paste,
    }
    if launch.settings.is_local:
        pickers[SourceKind.PATH] = _path
    choice(
        "Source", {kind: kind.title() for kind in pickers}, width="stretch", **slot.bound("kind")
    )
    pickers.get(slot.kind, _sample)(slot)
    if slot.failed and slot.failed.kind not in (None, slot.kind):
        slot.dismiss_failure()


def load_pending(session: Session, slot: TokenizerSlot) -> None:
    if slot.pending_load:
        with st.spinner("Loading…"):
            loading.load(session, slot, slot.pending_load)
            slot.pending_load = None


def _loads_on_change(slot: TokenizerSlot, name: str, kind: SourceKind) -> dict[str, Any]:
    binding = slot.bound(name)

    def on_change() -> None:
        binding["on_change"]()
        slot.pending_load = kind

    return binding | {"on_change": on_change}


def _load_button(slot: TokenizerSlot, label: str, kind: SourceKind) -> None:
    key = f"{slot.prefix}load_{kind}"
    st.button(label, key, on_click=setattr, args=(slot, "pending_load", kind), width="stretch")


def _is_open(slot: TokenizerSlot, kind: SourceKind, name: str) -> bool:
    loaded = slot.loaded
    return loaded is not None and (loaded.name, loaded.kind) == (name, kind)


def _sample(slot: TokenizerSlot) -> None:
    samples = offered()
    st.selectbox(
        "Sample",
        samples,
        format_func=lambda name: samples[name].title,
        placeholder="Choose a sample",
        label_visibility="collapsed",
        **_loads_on_change(slot, "sample", SourceKind.SAMPLE),
    )
    if slot.sample:
        st.caption(escape_markdown(samples[slot.sample].about))


def _upload(slot: TokenizerSlot) -> None:
    def take(file: File | None) -> None:
        slot.upload = file
        slot.dismiss_failure()
        slot.pending_load = SourceKind.UPLOAD

    file_picker("A tokenizer.json", f"{slot.prefix}tokenizer_file", take, TOKENIZER_FILE.size)
    upload = slot.upload
    if upload and not slot.failed and not _is_open(slot, SourceKind.UPLOAD, upload.name):
        _load_button(slot, f"Open {escape_markdown(upload.name)} again", SourceKind.UPLOAD)


def _hub(slot: TokenizerSlot) -> None:
    typed = [slot.hub_id] if slot.hub_id else []
    st.selectbox(
        "Hub id",
        list(dict.fromkeys([*SUGGESTED_HUB_IDS, *typed])),
        accept_new_options=True,
        placeholder="Choose or type a Hub id",
        label_visibility="collapsed",
        **_loads_on_change(slot, "hub_id", SourceKind.HUB),
    )
    if slot.hub_id and not _is_open(slot, SourceKind.HUB, slot.hub_id.strip()):
        _load_button(slot, "Load again", SourceKind.HUB)


def _paste(slot: TokenizerSlot) -> None:
    st.text_area(
        "JSON",
        height=180,
        placeholder='{"version": "1.0", "model": …}',
        label_visibility="collapsed",
        **slot.bound("pasted"),
    )
    _load_button(slot, "Load", SourceKind.PASTE)


def _path(slot: TokenizerSlot) -> None:
    st.text_input(
        "Path",
        placeholder="A tokenizer.json, or a model folder",
        label_visibility="collapsed",
        **_loads_on_change(slot, "path", SourceKind.PATH),
    )
    _load_button(slot, "Reload" if slot.path.strip() else "Load", SourceKind.PATH)
