"""`tokenloupe compare`: how two tokenizers differ, with a status that can guard a conversion."""

from __future__ import annotations

import json
import sys
from argparse import Namespace
from collections.abc import Sequence
from typing import Any

from tokenloupe.cli import compare_output as output
from tokenloupe.cli.parser import FILE_HELP, Parser
from tokenloupe.cli.terminal import console, with_progress
from tokenloupe.engine import Tokenizer, TokenizerError, comparison
from tokenloupe.engine.corpus.reading import check_corpus_size
from tokenloupe.engine.errors import Problem, Refusal
from tokenloupe.engine.folder import sources
from tokenloupe.engine.schema import parsing
from tokenloupe.engine.schema.document import Json
from tokenloupe.engine.text.visible import printable
from tokenloupe.engine.trace.traces import JSON_VERSION


def run(words: Sequence[str]) -> int:
    options = _options(words)
    corpus = None if options.corpus is None else _read_corpus(options.corpus, options.column)
    a, b = _load("A", options.a), _load("B", options.b)
    report: dict[str, Any] = {"version": JSON_VERSION}
    out, differs = None if options.json else console(), False
    if options.text is not None:
        job = comparison.compare_text(a, b, options.text, options.pair, options.special_tokens)
        on_text = with_progress(job)
        differs |= on_text.verdict != "identical"
        report |= on_text.to_dict()
        if out:
            output.print_text(out, on_text)
    if corpus is not None:
        on_corpus = with_progress(comparison.compare_corpus(a, b, corpus.rows))
        differs |= on_corpus.differing > 0
        report["corpus"] = on_corpus.to_dict()
        if out:
            output.print_corpus(out, on_corpus)
    if options.text is None and corpus is None:
        beside = _tokenizer_config("A", options.a), _tokenizer_config("B", options.b)
        configs = with_progress(comparison.compare_configs(a, b, *beside))
        differs = not configs.same
        can_tell = configs.settings or configs.added_tokens
        search = with_progress(comparison.find_distinguishing_text(a, b)) if can_tell else None
        report |= {"configs": configs.to_dict(), "search": search and search.to_dict()}
        if out:
            output.print_configs(out, configs, search)
    if options.json:
        print(json.dumps(report | {"differs": differs}))
    return int(differs)


def _options(words: Sequence[str]) -> Namespace:
    parser = Parser(
        "tokenloupe compare",
        description="Says how two tokenizers differ: on TEXT, on a corpus, or else by their files.",
        epilog="Exit status: 0 no difference, 1 a difference, 2 bad usage or unusable input.",
        allow_abbrev=False,
    )
    parser.add_argument("a", metavar="A", help=FILE_HELP)
    parser.add_argument("b", metavar="B", help="another")
    parser.add_texts()
    parser.add_argument("--corpus", metavar="FILE", help="lines of text, .csv, .tsv or .jsonl")
    parser.add_argument("--column", metavar="NAME", help="the corpus's column with the text")
    parser.add_argument("--json", action="store_true", help="print JSON")
    options = parser.read(words)
    if options.text is None and (options.pair is not None or not options.special_tokens):
        parser.error("--pair and --no-special-tokens need a TEXT")
    if options.column is not None and options.corpus is None:
        parser.error("--column needs --corpus")
    return options


def _load(side: str, name: str) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_bytes(sources.locate(name).read())
    except TokenizerError as error:
        problems = [Problem("", f"{side}: {problem}") for problem in error.problems]
        raise TokenizerError.of(problems) from None
    # The library would refuse what these notes are on, which a guard in CI must not pass over.
    for note in tokenizer.notes:
        if isinstance(note, Refusal):
            _warn(f"{side}: {note}")
    return tokenizer


def _read_corpus(path: str, column: str | None) -> comparison.Corpus:
    corpus = comparison.read_corpus(sources.read_file(path, check_corpus_size), path, column)
    for note in corpus.notes:
        _warn(f"{path}: {note}")
    return corpus


def _tokenizer_config(side: str, name: str) -> Json:
    data = sources.config_beside(sources.locate(name))
    try:
        return None if data is None else parsing.parse_object(data)
    except TokenizerError as error:
        _warn(f"{side}: {sources.CONFIG_NAME} was not compared. {error}")
        return None


def _warn(message: str) -> None:
    print(f"tokenloupe: {printable(message)}", file=sys.stderr)
