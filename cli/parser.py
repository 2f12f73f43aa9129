"""The argument parser, with the options that several commands share."""

import argparse
from collections.abc import Sequence
from typing import NoReturn

from tokenloupe.engine.text import printable

FILE_HELP = "a tokenizer.json, a model folder, or a Hub id or URL"


class Parser(argparse.ArgumentParser):
    def __init__(self, name: str, description: str, epilog: str) -> None:
        super().__init__(name, description=description, epilog=epilog, allow_abbrev=False)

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

    def add_encoding(self, of: str) -> None:
        self.add_argument("--encoding", metavar="NAME", help=f"that of {of}, such as cp1250")

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        """Parses the arguments. Options may come between the others, and `--` ends them."""
        return self.parse_args(words) if "--" in words else self.parse_intermixed_args(words)
