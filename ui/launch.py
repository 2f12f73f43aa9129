"""What the `tokenloupe` command tells the app, which runs in the same process.

Nothing in the environment or from a visitor can change it, so any other start is a hosted one.
"""

from __future__ import annotations

from dataclasses import dataclass

from tokenloupe.engine import Tokenizer


@dataclass(frozen=True)
class Settings:
    is_local: bool = False  # whether a visitor may use this machine's files and Hub login
    file: str | None = None  # the FILE of the command line
    tokenizer: Tokenizer | None = None  # as that file was at the start


settings = Settings()
