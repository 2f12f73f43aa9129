"""What the `tokenloupe` command tells the app, which runs in the same process.

Nothing in the environment or from a visitor can change it, so any other start is a hosted one.
"""

from dataclasses import dataclass
from typing import NamedTuple

from tokenloupe.engine import ModelFolder

DEFAULT_MEMORY_GB = 8


class Named(NamedTuple):
    """A file of the command line."""

    name: str
    folder: ModelFolder  # as it was at the start


@dataclass(frozen=True)
class Settings:
    is_local: bool = False  # whether a visitor may use this machine's files and Hub login
    first: Named | None = None
    second: Named | None = None  # to compare it with
    samples: tuple[Named, ...] = ()  # offered to every visitor; those two are among them
    memory_bytes: int = DEFAULT_MEMORY_GB * 2**30  # for all visitors of a hosted app


settings = Settings()
