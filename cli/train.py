"""`tokenloupe train`: trains a BPE, a WordPiece or a Unigram, and writes its tokenizer.json."""

import json
import os
from argparse import Namespace
from collections.abc import Sequence
from contextlib import suppress
from typing import get_args

from tokenloupe.cli.output_files import write_file
from tokenloupe.cli.parser import Parser
from tokenloupe.cli.terminal import warn, with_progress
from tokenloupe.engine import TokenizerError, gc_pause, training
from tokenloupe.engine.corpus import read_corpus
from tokenloupe.engine.files import expanded, read_file
from tokenloupe.engine.folder import TOKENIZER_NAME
from tokenloupe.engine.jobs import Job
from tokenloupe.engine.limits import CORPUS_FILE
from tokenloupe.engine.text import quoted
from tokenloupe.engine.wording import count

JSON_VERSION = 1


def run(words: Sequence[str]) -> int:
    options = _options(words)
    out = expanded(options.output)
    if os.path.isdir(out) or options.output.endswith("/"):  # noqa: PTH112 (Path's may raise)
        out /= TOKENIZER_NAME
    data = read_file(options.corpus, CORPUS_FILE)
    with suppress(OSError):
        if out.samefile(expanded(options.corpus)):
            raise TokenizerError(f"train never overwrites its corpus, {quoted(str(out), 200)}.")
    corpus = read_corpus(data, options.corpus, options.column, options.encoding)
    notes = list(corpus.notes)
    with gc_pause.paused():
        trained = with_progress(_training(corpus.rows, options))
        write_file(out, trained.tokenizer().to_str(pretty=True).encode(), make_folders=True)

    entries = trained.steps[-1].entries
    if entries < options.vocab_size:
        notes.append(f"The corpus gives only {entries:,} entries. Use more text to get more.")
    if isinstance(trained, training.WordPieceTraining):
        notes += trained.notes
    for note in notes:
        warn(note)
    if options.json:
        report = {
            "version": JSON_VERSION,
            "model": options.model,
            "score": trained.score if isinstance(trained, training.WordPieceTraining) else None,
            "vocab_size": entries,
            "rows": len(corpus.rows),
            "output": str(out),
            "notes": notes,
        }
        print(json.dumps(report))
    else:  # on standard error, so that OUT can be /dev/stdout
        title, rows = training.MODEL_TITLES[options.model], count(len(corpus.rows), "row")
        warn(f"Wrote {quoted(str(out), 200)}: a {title} of {entries:,} entries, from {rows}.")
    return 0


def _training(rows: Sequence[str], options: Namespace) -> Job[training.Training]:
    if options.model == "bpe":
        alphabet: training.Alphabet = options.alphabet or "characters"
        return training.train_bpe(rows, options.vocab_size, alphabet=alphabet)
    if options.model == "wordpiece":
        return training.train_wordpiece(rows, options.vocab_size, score=options.score or "count")
    return training.train_unigram(rows, options.vocab_size)


def _options(words: Sequence[str]) -> Namespace:
    parser = Parser(
        "tokenloupe train",
        description="Trains a tokenizer on a corpus, and writes it as a tokenizer.json.",
        epilog="Exit status: 0 written, 2 bad usage or unusable input.",
    )
    parser.add_argument("corpus", metavar="CORPUS", help="lines of text, or a table with a column")
    parser.add_argument("--model", required=True, type=str.lower, choices=training.MODEL_TITLES)
    parser.add_argument(
        "--vocab-size", metavar="N", required=True, type=int, help="with <unk> and the alphabet"
    )
    parser.add_argument("-o", "--output", metavar="OUT", required=True, help="a file or a folder")
    parser.add_argument(
        "--alphabet",
        choices=get_args(training.Alphabet),
        help="for bpe: what it starts from (default: characters)",
    )
    parser.add_argument(
        "--score",
        choices=get_args(training.Score),
        help="for wordpiece: how it ranks pairs (default: count, as the tokenizers library does)",
    )
    parser.add_argument("--column", metavar="C", help="the column that holds the text")
    parser.add_encoding("CORPUS")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.read(words)
    if not 1 <= options.vocab_size <= training.MAX_VOCAB_SIZE:
        parser.error(f"--vocab-size must be from 1 to {training.MAX_VOCAB_SIZE:,}")
    for name, model in (("alphabet", "bpe"), ("score", "wordpiece")):
        if getattr(options, name) and options.model != model:
            parser.error(f"--{name} is only for --model {model}")
    return options
