"""`tokenloupe convert`: writes a tokenizer of any format as a tokenizer.json."""

import os
from collections.abc import Sequence
from contextlib import suppress

from tokenloupe.cli.open_tokenizer import load
from tokenloupe.cli.output_files import write_file
from tokenloupe.cli.parser import FILE_HELP, Parser
from tokenloupe.cli.terminal import warn
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.files import expanded
from tokenloupe.engine.folder import TOKENIZER_NAME, TRANSFORMERS_PREFIX, default_python
from tokenloupe.engine.formats import PATTERNS
from tokenloupe.engine.text import quoted


def run(words: Sequence[str]) -> int:
    parser = Parser(
        "tokenloupe convert",
        description="Writes a tokenizer of any format as a tokenizer.json.",
        epilog="Exit status: 0 written, 2 bad usage or unusable input.",
    )
    parser.add_argument("source", metavar="SOURCE", help=FILE_HELP)
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help="a file or a folder")
    parser.add_argument(
        "--pattern",
        metavar="REGEX",
        help=f"for a tiktoken file: its splitting pattern, or one of {', '.join(PATTERNS)}",
    )
    parser.add_python()
    options = parser.read(words)
    if options.pattern == "":
        parser.error("--pattern is empty")
    with default_python(options.python):
        folder = load(options.source, tokenizer_only=True, pattern=options.pattern)
    out = expanded(options.output)
    if os.path.isdir(out) or options.output.endswith("/"):  # noqa: PTH112 (Path's may raise)
        out /= TOKENIZER_NAME
    source = expanded(options.source.removeprefix(TRANSFORMERS_PREFIX))
    beside = (parent / name for name in folder.files.contents for parent in (source, source.parent))
    for each in (source, *(beside if folder.origin else [source / TOKENIZER_NAME])):
        with suppress(OSError):
            if each.samefile(out):
                raise TokenizerError(
                    f"convert never overwrites its input, {quoted(str(out), 200)}."
                )
    with suppress(OSError):
        if folder.origin and source.is_file() and out.samefile(source.parent / TOKENIZER_NAME):
            raise TokenizerError(
                f"convert never overwrites the model's own {TOKENIZER_NAME}, which may hold more "
                "than the source does. Choose another OUT, or remove that file."
            )
    write_file(out, folder.to_str().encode(), make_folders=True)
    for note in folder.origin.notes if folder.origin else ():
        warn(note)
    for refusal in (note for note in folder.notes if note.is_refused and note.pointer):
        warn(str(refusal))
    return 0
