"""Lets the visitor upload a tokenizer_config.json, in place of the one in the model's folder."""

from functools import partial

from tokenloupe.engine import ModelFolder
from tokenloupe.engine.folder import CONFIG_NAME
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.session import current
from tokenloupe.ui.widgets.basic import file_picker

MAX_BYTES = 20 * 2**20


def with_uploaded_config(file: OpenedFile, memo_name: str) -> ModelFolder:
    """Returns the file's folder, as the same object for as long as nothing changes."""
    upload = file.editor.uploaded_config
    make = partial(file.folder.with_config, upload.data if upload else None)
    return current().memoize(memo_name, (file.folder, upload), make)


def describe(file: OpenedFile) -> str:
    """Says which config is used, or why none is."""
    if upload := file.editor.uploaded_config:
        return f"Your {upload.name} is used."
    if CONFIG_NAME in file.folder.files.contents:
        return "The one beside the tokenizer is used."
    reason = file.folder.files.unread.get(CONFIG_NAME)
    return f"None was read from beside the tokenizer. {reason}" if reason else ""


def picker(file: OpenedFile, label: str = CONFIG_NAME) -> None:
    take = partial(setattr, file.editor, "uploaded_config")
    file_picker(label, f"config_{file.editor.key}", take, MAX_BYTES)
