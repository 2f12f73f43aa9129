"""Picks a tokenizer: a sample, an upload, a Hub id, pasted JSON or a path."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.files import File
from tokenloupe.engine.folder import Files, OnHub
from tokenloupe.engine.jobs import Job
from tokenloupe.engine.limits import TOKENIZER_FILE
from tokenloupe.engine.wording import count
from tokenloupe.ui import launch
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.downloads import download
from tokenloupe.ui.state.opened_file import OpenRequest, Origin, SourceKind
from tokenloupe.ui.state.samples import offered
from tokenloupe.ui.state.session import Session
from tokenloupe.ui.state.slot import TokenizerSlot
from tokenloupe.ui.widgets import job_progress
from tokenloupe.ui.widgets.basic import choice, editor, escape_markdown, file_picker

UPLOADS = {"file": "A file", "files": "Several", "folder": "A folder"}
FOLDER_FILE_TYPES = ["json", "txt", "jinja", "model", "tiktoken", "gguf"]  # no weights are sent
SUGGESTED_HUB_IDS = {
    "GPT-2": "openai-community/gpt2",
    "BERT": "google-bert/bert-base-uncased",
    "XLM-R": "FacebookAI/xlm-roberta-base",
    "T5": "google-t5/t5-small",
    "ModernBERT": "answerdotai/ModernBERT-base",
    "SmolLM2": "HuggingFaceTB/SmolLM2-135M-Instruct",
}


def show(slot: TokenizerSlot) -> None:
    """Draws the picker. What is picked is opened on the next run, by `open_pending`."""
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
    if slot.failed and slot.failed.origin.kind != slot.kind:
        slot.dismiss_failure()


def open_pending(session: Session, slot: TokenizerSlot) -> None:
    """Opens the queued files, as far as the first download that is still going on."""
    while slot.pending:
        request, read = slot.pending[0], None
        if request.origin.kind == SourceKind.HUB:
            start = partial(_download, request.origin.name)
            title = f"The download of {escape_markdown(request.origin.name)}"
            cancel = partial(_cancel, session, slot, request)
            read = job_progress.result(
                f"{slot.prefix}download", request, start, title, cancel, in_thread=True
            )
            if read is None:
                return
        with st.spinner("Loading…"):
            loading.open_request(session, slot, request, read)
            _drop(slot, request)  # a run that began meanwhile may have done so
    session.tasks.forget(f"{slot.prefix}download")


def _download(name: str) -> Job[Callable[[], Files]]:
    """Returns a function that gives the files, or raises why there are none."""
    outcome: Future[Files] = Future()
    try:
        source = OnHub.parse(loading.bare_name(name), anonymous=not launch.settings.is_local)
        outcome.set_result((yield from download(source)))
    except TokenizerError as error:
        outcome.set_exception(error)
    return outcome.result


def _drop(slot: TokenizerSlot, request: OpenRequest) -> None:
    slot.pending = [each for each in slot.pending if each is not request]


def _cancel(session: Session, slot: TokenizerSlot, request: OpenRequest) -> None:
    _drop(slot, request)
    if not request.is_picked:
        session.report(f"The download of {request.origin.name} was cancelled.", request.edits)


def _pick(slot: TokenizerSlot, kind: SourceKind) -> None:
    """Asks for what the picker holds for this kind of source, if anything."""
    if kind == SourceKind.PASTE:
        file = File("Pasted JSON", slot.pasted.text.encode(errors="surrogatepass"))
        origin: Origin | None = Origin(kind, file.name, (file,))
    elif kind == SourceKind.UPLOAD:
        origin = slot.upload
    else:
        names = {SourceKind.SAMPLE: slot.sample or "", SourceKind.HUB: slot.hub_id}
        origin = Origin(kind, unquoted(names.get(kind, slot.path)))
    if origin and origin.name:
        slot.request(OpenRequest(origin, is_picked=True))


def unquoted(name: str) -> str:
    """Strips the quotes that file managers and terminals put round a copied path."""
    name = name.strip()
    return name[1:-1] if len(name) > 1 and name[0] == name[-1] in "\"'" else name


def _picks_on_change(slot: TokenizerSlot, name: str, kind: SourceKind) -> dict[str, Any]:
    binding = slot.bound(name)

    def on_change() -> None:
        binding["on_change"]()
        _pick(slot, kind)

    return binding | {"on_change": on_change, "label_visibility": "collapsed"}


def _load_button(slot: TokenizerSlot, label: str, kind: SourceKind) -> None:
    st.button(
        label, f"{slot.prefix}load_{kind}", on_click=_pick, args=(slot, kind), width="stretch"
    )


def _is_open(slot: TokenizerSlot, origin: Origin) -> bool:
    return bool(slot.pending) or (slot.loaded is not None and slot.loaded.origin == origin)


def _sample(slot: TokenizerSlot) -> None:
    samples = offered()
    slot.sample = slot.sample if slot.sample in samples else None
    st.selectbox(
        "Sample",
        samples,
        format_func=lambda name: samples[name].title,
        placeholder="Choose a sample",
        **_picks_on_change(slot, "sample", SourceKind.SAMPLE),
    )
    if slot.sample:
        st.caption(escape_markdown(samples[slot.sample].about))


def _upload(slot: TokenizerSlot) -> None:
    def take(files: Sequence[File]) -> None:
        slot.upload = Origin(SourceKind.UPLOAD, _upload_name(files), (*files,)) if files else None
        slot.dismiss_failure()
        _pick(slot, SourceKind.UPLOAD)

    st.radio(
        "What to upload",
        UPLOADS,
        format_func=UPLOADS.__getitem__,
        horizontal=True,
        label_visibility="collapsed",
        **slot.bound("upload_kind"),
    )
    key = f"{slot.prefix}tokenizer_{slot.upload_kind}"
    if slot.upload_kind == "file":
        file_picker("A tokenizer.json", key, lambda f: take([f] if f else []), TOKENIZER_FILE.size)
    else:
        st.file_uploader(
            "A model's tokenizer files",
            FOLDER_FILE_TYPES,
            accept_multiple_files="directory" if slot.upload_kind == "folder" else True,
            key=key,
            on_change=lambda: take([File(f.name, f.getvalue()) for f in st.session_state[key]]),
            label_visibility="collapsed",
        )
    if slot.upload and not slot.failed and not _is_open(slot, slot.upload):
        _load_button(slot, f"Open {escape_markdown(slot.upload.name)} again", SourceKind.UPLOAD)


def _upload_name(files: Sequence[File]) -> str:
    folder, slash, _ = files[0].name.partition("/")
    return folder if slash or len(files) == 1 else count(len(files), "uploaded file")


def _hub(slot: TokenizerSlot) -> None:
    def suggest(hub_id: str) -> None:
        slot.hub_id = hub_id
        _pick(slot, SourceKind.HUB)

    binding = _picks_on_change(slot, "hub_id", SourceKind.HUB)
    st.text_input("Hub id", placeholder="A Hub id or URL", **binding)
    with st.container(horizontal=True, gap="xsmall", key=f"{slot.prefix}suggestions"):
        for label, hub_id in SUGGESTED_HUB_IDS.items():
            st.button(label, f"{slot.prefix}hub_{label}", on_click=suggest, args=(hub_id,))
    if slot.hub_id and not _is_open(slot, Origin(SourceKind.HUB, slot.hub_id)):
        _load_button(slot, "Load again", SourceKind.HUB)


def _paste(slot: TokenizerSlot) -> None:
    editor(slot.pasted, f"{slot.prefix}pasted", "JSON", '{"version": "1.0", "model": …}', "code")
    # Not in a callback, which could run before the one that brings the last of the text.
    if st.button("Load", f"{slot.prefix}load_paste", width="stretch"):
        _pick(slot, SourceKind.PASTE)
        st.rerun()


def _path(slot: TokenizerSlot) -> None:
    binding = _picks_on_change(slot, "path", SourceKind.PATH)
    st.text_input("Path", placeholder="A tokenizer.json, or a model folder", **binding)
    _load_button(slot, "Reload" if slot.path.strip() else "Load", SourceKind.PATH)
