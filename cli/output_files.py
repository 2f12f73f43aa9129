"""Writes the files that a command is asked for."""

import os
from pathlib import Path

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.atomic_write import write_atomically
from tokenloupe.engine.folder import cache_folder
from tokenloupe.engine.text import quoted


def write_file(path: Path, data: bytes, *, make_folders: bool = False) -> None:
    """Writes a file whole or not at all, and never through a link or into the Hub's cache."""
    name = quoted(str(path), 200)
    try:
        folder = Path(os.path.realpath(path.parent))
        if folder.is_relative_to(os.path.realpath(cache_folder())):
            raise TokenizerError(f"{name} is in the Hub's cache, which other programs rely on.")
        if make_folders:
            folder.mkdir(parents=True, exist_ok=True)
        # A pipe or a device cannot be replaced, and /dev/stdout is a link that must stay.
        if (path.exists() and not path.is_file()) or str(path.parent) in ("/dev", "/dev/fd"):
            path.write_bytes(data)
        else:
            write_atomically(path, data)
    except TokenizerError:
        raise
    except BrokenPipeError:  # its reader has seen enough
        pass
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", error)
        raise TokenizerError(f"{name} cannot be written: {reason}.") from None
