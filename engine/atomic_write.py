"""Writes a file whole or not at all."""

import shutil
from pathlib import Path
from uuid import uuid4


def write_atomically(path: Path, data: bytes) -> None:
    """Replaces `path`, keeping its permissions. A link is replaced, and its target left alone."""
    temporary = path.parent / f".{uuid4().hex}.tmp"
    try:
        temporary.write_bytes(data)
        if path.is_file() and not path.is_symlink():
            shutil.copymode(path, temporary)
        temporary.replace(path)
    finally:
        temporary.unlink(missing_ok=True)
