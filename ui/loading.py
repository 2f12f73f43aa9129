"""Loads the tokenizer that the visitor asked for. If that fails, the last good one stays."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.config import sources
from tokenloupe.ui.launch import START_FILE_VARIABLE
from tokenloupe.ui.samples import SAMPLES
from tokenloupe.ui.workspace import Failure, Loaded, Source, Workspace

START_TEXT = "Hello, world! Tokenizers aren't always 100% obvious: naïve café 😀"


def load_first(workspace: Workspace) -> None:
    """The first screen is a worked example, never an empty form."""
    workspace.sample = next(iter(SAMPLES))
    load(workspace, "Sample")
    if name := os.environ.get(START_FILE_VARIABLE):
        _open(workspace, Path(name).name, None, lambda: sources.read_any(name))
        workspace.text.replace(START_TEXT)


def load(workspace: Workspace, source: Source) -> None:
    if source == "Sample" and workspace.sample:
        sample = SAMPLES[workspace.sample]
        _open(workspace, sample.title, source, sample.path.read_bytes)
        workspace.use_example(sample)
    elif source == "Upload" and (upload := workspace.upload):
        _open(workspace, upload.name, source, lambda: upload.data)
    elif source == "Hub" and (hub_id := (workspace.hub_id or "").strip()):
        _open(workspace, hub_id, source, lambda: sources.download(hub_id))
    elif source == "Paste":
        pasted = workspace.pasted.encode(errors="surrogatepass")
        _open(workspace, "Pasted JSON", source, lambda: pasted)


def _open(
    workspace: Workspace, name: str, source: Source | None, read: Callable[[], bytes]
) -> None:
    try:
        data = read()
        tokenizer = _tokenizer(hashlib.sha256(data).hexdigest(), data)
    except TokenizerError as error:
        workspace.failure = Failure(name, source, error.with_traceback(None))
        return
    workspace.loaded, workspace.failure = Loaded(name, source, tokenizer), None
    if source != "Sample":
        workspace.sample = None


@st.cache_resource(max_entries=6, show_spinner=False)
def _tokenizer(digest: str, _data: bytes) -> Tokenizer:
    """The underscore keeps Streamlit from hashing the data again."""
    return Tokenizer.from_bytes(_data)
