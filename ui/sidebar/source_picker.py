"""The sidebar that all pages share: where the tokenizer comes from, and what is loaded."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.limits import MAX_FILE_BYTES
from tokenloupe.ui import launch
from tokenloupe.ui.share import button as share
from tokenloupe.ui.sidebar import status
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.opened_file import File, Source
from tokenloupe.ui.state.samples import Sample, offered
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.widgets.basic import escape_markdown, file_picker, show_error

SUGGESTED_HUB_IDS = [
    "openai-community/gpt2",
    "google-bert/bert-base-uncased",
    "FacebookAI/xlm-roberta-base",
    "google-t5/t5-small",
    "answerdotai/ModernBERT-base",
    "HuggingFaceTB/SmolLM2-135M-Instruct",
]


def show(workspace: Session, page: str) -> None:
    sharing = st.container()  # above all that changes in height, and with room to open below it
    st.subheader("Tokenizer", anchor=False)
    picker, waiting = st.container(), st.container()
    with waiting:
        _load_what_is_wanted(workspace)
        share.follow_link(workspace)
        _make_wanted_change(workspace)
    with picker:
        pick_source(workspace)
        if workspace.source == "Sample" and workspace.sample:
            _offer_example(workspace, offered()[workspace.sample])
    status.show(workspace)
    with sharing:
        share.share_button(workspace, page)


def pick_source(workspace: Session) -> None:
    """Only notes what is wanted. It is loaded on the next run."""
    pickers = _pickers()
    st.segmented_control(
        "Source",
        list(pickers),
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **workspace.bound("source"),
    )
    pickers.get(workspace.source, _sample)(workspace)
    if workspace.failure and workspace.failure.source not in (None, workspace.source):
        workspace.dismiss_failure()


def _pickers() -> dict[Source, Callable[[Session], None]]:
    pickers: dict[Source, Callable[[Session], None]]
    pickers = {"Sample": _sample, "Upload": _upload, "Hub": _hub, "Paste": _paste}
    return pickers | {"Path": _path} if launch.settings.is_local else pickers


def _load_what_is_wanted(workspace: Session) -> None:
    if workspace.loaded is None or workspace.wanted:
        with st.spinner("Loading…"):
            if workspace.wanted:
                loading.load(workspace, workspace.wanted)
            else:
                loading.load_first(workspace)
            workspace.wanted = None


def _make_wanted_change(workspace: Session) -> None:
    if workspace.wanted_change:
        try:
            with st.spinner("Editing…"):
                workspace.make_wanted_change()
        except TokenizerError as error:
            show_error("The edit was not made.", error)


def _want(workspace: Session, source: Source) -> None:
    workspace.wanted = source


def _loads_on_change(workspace: Session, name: str, source: Source) -> dict[str, Any]:
    binding = workspace.bound(name)

    def on_change() -> None:
        binding["on_change"]()
        _want(workspace, source)

    return binding | {"on_change": on_change}


def _load_button(workspace: Session, label: str, source: Source) -> None:
    key = f"{workspace.prefix}load_{source}"
    st.button(label, key, on_click=_want, args=(workspace, source), width="stretch")


def _is_open(workspace: Session, source: Source, name: str) -> bool:
    loaded = workspace.loaded
    return loaded is not None and (loaded.name, loaded.source) == (name, source)


def _sample(workspace: Session) -> None:
    samples = offered()
    st.selectbox(
        "Sample",
        samples,
        format_func=lambda name: samples[name].title,
        placeholder="Choose a sample",
        label_visibility="collapsed",
        **_loads_on_change(workspace, "sample", "Sample"),
    )
    if workspace.sample:
        st.caption(escape_markdown(samples[workspace.sample].about))


def _offer_example(workspace: Session, sample: Sample) -> None:
    st.button(
        "Use its example text",
        on_click=lambda: workspace.use_example(sample, replace_users=True),
        type="tertiary",
        icon=":material/edit_note:",
    )


def _upload(workspace: Session) -> None:
    def take(file: File | None) -> None:
        workspace.upload = file
        workspace.dismiss_failure()
        _want(workspace, "Upload")

    file_picker("A tokenizer.json", f"{workspace.prefix}tokenizer_file", take, MAX_FILE_BYTES)
    upload = workspace.upload
    if upload and not workspace.failure and not _is_open(workspace, "Upload", upload.name):
        _load_button(workspace, f"Open {escape_markdown(upload.name)} again", "Upload")


def _hub(workspace: Session) -> None:
    typed = [workspace.hub_id] if workspace.hub_id else []
    st.selectbox(
        "Hub id",
        list(dict.fromkeys([*SUGGESTED_HUB_IDS, *typed])),
        accept_new_options=True,
        placeholder="Choose or type a Hub id",
        label_visibility="collapsed",
        **_loads_on_change(workspace, "hub_id", "Hub"),
    )
    if workspace.hub_id and not _is_open(workspace, "Hub", workspace.hub_id.strip()):
        _load_button(workspace, "Load again", "Hub")


def _paste(workspace: Session) -> None:
    st.text_area(
        "JSON",
        height=180,
        placeholder='{"version": "1.0", "model": …}',
        label_visibility="collapsed",
        **workspace.bound("pasted"),
    )
    _load_button(workspace, "Load", "Paste")


def _path(workspace: Session) -> None:
    st.text_input(
        "Path",
        placeholder="A tokenizer.json, or a model folder",
        label_visibility="collapsed",
        **_loads_on_change(workspace, "path", "Path"),
    )
    _load_button(workspace, "Reload" if workspace.path.strip() else "Load", "Path")
