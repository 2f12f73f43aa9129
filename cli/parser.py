"""The argument parser, with the options that several commands share."""

import argparse
import shutil
from collections.abc import Sequence
from typing import NoReturn

from tokenloupe.engine.folder import interpreter
from tokenloupe.engine.text import printable, quoted

FILE_HELP = (
    "a tokenizer.json or a file of another format, a model folder, or a Hub id or URL; "
    "transformers:FILE is that as AutoTokenizer loads it"
)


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

    def add_python(self) -> None:
        self.add_argument(
            "--python", metavar="PATH", type=_python, help="the Python whose transformers is asked"
        )

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        """Parses the arguments. Options may come between the others, and `--` ends them."""
        return self.parse_args(words) if "--" in words else self.parse_intermixed_args(words)


def _python(text: str) -> str:
    if not text or not shutil.which(interpreter(text)):
        raise argparse.ArgumentTypeError(
            f"{quoted(text, 200)} is not a program or a virtual environment"
        )
    return text
