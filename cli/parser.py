"""What the subcommands share in reading their arguments."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import NoReturn

from tokenloupe.engine.text.visible import printable

FILE_HELP = "a tokenizer.json, a model folder, or a Hub id"


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        super().error(printable(message))  # it repeats the words that it does not know

    def add_texts(self) -> None:
        self.add_argument(
            "text", metavar="TEXT", nargs="?", help="put -- first if it starts with -"
        )
        self.add_argument("--pair", metavar="TEXT", help="a second text")
        self.add_argument(
            "--no-special-tokens",
            dest="special_tokens",
            action="store_false",
            help="add none to TEXT",
        )

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        """Options may stand between the other arguments, and `--` ends them."""
        return self.parse_args(words) if "--" in words else self.parse_intermixed_args(words)
