"""Lets the visitor upload a tokenizer_config.json, in place of the one in the model's folder."""

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.files import File
from tokenloupe.engine.folder import CONFIG_NAME
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.session import current
from tokenloupe.ui.widgets.basic import file_picker

MAX_BYTES = 20 * 2**20


def describe(file: OpenedFile) -> str:
    """Says which config is used, or why none is."""
    if upload := file.editor.uploaded_config:
        return f"Your {upload.name} is used."
    if CONFIG_NAME in file.folder.files.contents:
        return "The one beside the tokenizer is used."
    reason = file.folder.files.unread.get(CONFIG_NAME)
    return f"None was read from beside the tokenizer. {reason}" if reason else ""


def picker(file: OpenedFile, label: str = CONFIG_NAME) -> None:
    def take(upload: File | None) -> None:
        session = current()
        try:
            for slot in session.tokenizers:
                if slot.latest and slot.latest.editor is file.editor:
                    slot.update(slot.latest.with_config(upload))
        except TokenizerError as error:
            session.report(f"Your edits do not fit that config, so it was not used. {error}")

    file_picker(label, f"config_{file.editor.key}", take, MAX_BYTES)
