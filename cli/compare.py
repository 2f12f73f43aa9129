"""`tokenloupe compare`: how two tokenizers differ, with a status that can guard a conversion."""

import json
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from tokenloupe.cli import compare_output as output
from tokenloupe.cli.open_tokenizer import load, loaded_by_dict, warn_of_mismatch
from tokenloupe.cli.parser import FILE_HELP, Parser
from tokenloupe.cli.terminal import console, warn, with_progress
from tokenloupe.engine import ModelFolder, comparison
from tokenloupe.engine.chat import TemplateComparison, compare_templates
from tokenloupe.engine.conversion import check_conversion, comparable_folders
from tokenloupe.engine.corpus import Corpus, read_corpus
from tokenloupe.engine.files import read_file
from tokenloupe.engine.folder import default_python
from tokenloupe.engine.limits import CORPUS_FILE
from tokenloupe.engine.trace import JSON_VERSION


def run(words: Sequence[str]) -> int:
    options = _options(words)
    with default_python(options.python):
        return _compare(options)


def _compare(options: Namespace) -> int:
    corpus = None if options.corpus is None else _read_corpus(options)
    folder_a, folder_b = _load("A", options.a), _load("B", options.b)
    a, b = folder_a.tokenizer, folder_b.tokenizer
    loaded_by = {"a": loaded_by_dict(a), "b": loaded_by_dict(b)}
    report: dict[str, Any] = {"version": JSON_VERSION, "loaded_by": loaded_by}
    out, differs = None if options.json else console(), False
    if options.text is not None:
        job = comparison.compare_text(a, b, options.text, options.pair, options.special_tokens)
        on_text = with_progress(job)
        for side, folder in (("A", folder_a), ("B", folder_b)):
            warn_of_mismatch(folder, options.text, options.pair, options.special_tokens, side)
        differs |= on_text.verdict != "identical"
        report |= on_text.to_dict()
        if out:
            output.print_text(out, on_text)
    if corpus is not None:
        on_corpus = with_progress(comparison.compare_corpus(a, b, corpus.rows, corpus.numbers))
        differs |= on_corpus.differing > 0
        report["corpus"] = on_corpus.to_dict()
        if out:
            output.print_corpus(out, on_corpus)
    if options.text is None and corpus is None:
        _warn_of_unreadable("A", folder_a)
        _warn_of_unreadable("B", folder_b)
        if conversion := check_conversion(folder_a, folder_b):
            report["conversion"] = asdict(conversion)
            if out:
                out.print(conversion.summary, style="bold", soft_wrap=True)
                out.print(*conversion.remarks, "", sep="\n", soft_wrap=True)
        folders = comparable_folders(folder_a, folder_b)
        configs = with_progress(comparison.compare_configs(a, b, *folders))
        differs = not configs.same
        may_differ = configs.settings or configs.added_tokens
        search = with_progress(comparison.find_distinguishing_text(a, b)) if may_differ else None
        report |= {"configs": configs.to_dict(), "search": search and search.to_dict()}
        if out:
            output.print_configs(out, configs, search)
        if templates := _compare_templates(folder_a, folder_b):
            report["chat_templates"] = templates.to_dict()
            if out and templates.same:
                out.print(f"\nThe chat templates are written differently. {templates.summary}")
            elif out and templates.conversation:
                out.print("\nA conversation that tells the chat templates apart:")
                out.print(json.dumps(templates.conversation.to_json()), soft_wrap=True)
    if options.json:
        print(json.dumps(report | {"differs": differs}))
    return int(differs)


def _options(words: Sequence[str]) -> Namespace:
    parser = Parser(
        "tokenloupe compare",
        description="Says how two tokenizers differ: on TEXT, on a corpus, or else by their files.",
        epilog="Exit status: 0 no difference, 1 a difference, 2 bad usage or unusable input.",
    )
    parser.add_argument("a", metavar="A", help=FILE_HELP)
    parser.add_argument("b", metavar="B", help="another")
    parser.add_texts()
    parser.add_argument(
        "--corpus", metavar="FILE", help="lines of text, .csv, .tsv, .jsonl, .jsonl.gz or .parquet"
    )
    parser.add_argument("--column", metavar="NAME", help="the corpus's column with the text")
    parser.add_encoding("the corpus")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_python()
    options = parser.read(words)
    if options.text is None and (options.pair is not None or not options.special_tokens):
        parser.error("--pair and --no-special-tokens need a TEXT")
    for name in ("column", "encoding"):
        if getattr(options, name) is not None and options.corpus is None:
            parser.error(f"--{name} needs --corpus")
    return options


def _compare_templates(a: ModelFolder, b: ModelFolder) -> TemplateComparison | None:
    ours, theirs = ({name: t.source for name, t in f.chat_templates.items()} for f in (a, b))
    return compare_templates(a, b) if ours and theirs and ours != theirs else None


def _load(side: str, name: str) -> ModelFolder:
    folder = load(name, side)
    for note in folder.notes:
        if note.is_refused:  # a check in CI must not pass over what the library would refuse
            warn(f"{side}: {note}")
    return folder


def _read_corpus(options: Namespace) -> Corpus:
    data = read_file(options.corpus, CORPUS_FILE)
    corpus = read_corpus(data, options.corpus, options.column, options.encoding)
    for note in corpus.notes:
        warn(f"{options.corpus}: {note}")
    return corpus


def _warn_of_unreadable(side: str, folder: ModelFolder) -> None:
    for file, reason in folder.unreadable.items():
        warn(f"{side}: {file} was not compared. {reason}")
