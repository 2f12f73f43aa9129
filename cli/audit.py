"""`tokenloupe audit`: what one or more tokenizers make of a corpus, with thresholds for CI."""

import gc
import json
import re
from argparse import ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from tokenloupe.cli.audit_output import print_audit
from tokenloupe.cli.open_tokenizer import load, loaded_by_dict
from tokenloupe.cli.parser import FILE_HELP, Parser
from tokenloupe.cli.terminal import console, warn, with_progress
from tokenloupe.engine import TokenizerError, gc_pause
from tokenloupe.engine.corpus import (
    MAX_LENGTH,
    MAX_TOKENIZERS,
    ReadOptions,
    Subject,
    TokenizerAudit,
    audit,
    read_columns,
)
from tokenloupe.engine.files import expanded
from tokenloupe.engine.folder import CONFIG_NAME, default_python
from tokenloupe.engine.jobs import Pool
from tokenloupe.engine.text import quoted
from tokenloupe.engine.trace import JSON_VERSION
from tokenloupe.engine.wording import count, join_quoted
from tokenloupe.render.corpus.summary import language_column

MAX_WORKERS = 256


class Threshold(NamedTuple):
    """The most that is allowed: a count, or a percentage."""

    text: str

    @classmethod
    def parse(cls, text: str) -> "Threshold":
        if not re.fullmatch(r"[0-9]{1,18}|[0-9]*\.?[0-9]+%", text):
            raise ArgumentTypeError(f"{quoted(text)} is not a count or a share, such as 0 or 0.5%")
        return cls(text)

    def is_passed_by(self, part: int, whole: int) -> bool:
        if self.text.endswith("%"):
            return 100 * part > float(self.text[:-1]) * whole
        return part > int(self.text)


def run(words: Sequence[str]) -> int:
    options = _options(words)
    with default_python(options.python):
        return _audit(options)


def _audit(options: Namespace) -> int:
    with gc_pause.paused():
        subjects = [_subject(name, options) for name in options.sources]
        gc.freeze()  # or each collection would scan the vocabularies
    reading = ReadOptions(
        options.column, options.group_by, options.sample, options.seed or 0, options.encoding
    )
    with Pool(options.workers) as pool:
        workers = pool if pool.workers > 1 else None
        job = audit(options.corpus, subjects, reading, max_length=options.max_length, pool=workers)
        result = with_progress(job)
    for note in result.notes:
        warn(f"{options.corpus}: {note}")
    if options.group_by is None and not options.json:
        _suggest_grouping(options)
    groups = result.group_names
    baseline = options.relative_to if options.relative_to in groups else groups[0]
    faults = [f"{it.name}: {fault}" for it in result.tokenizers for fault in _faults(it, options)]
    if options.json:
        report = result.to_dict(baseline)
        for entry, subject in zip(report["tokenizers"], subjects, strict=True):
            entry["loaded_by"] = loaded_by_dict(subject.tokenizer)
        print(json.dumps({"version": JSON_VERSION, **report, "faults": faults}))
    else:
        print_audit(console(), result, baseline)
    for fault in faults:
        warn(fault)
    if options.relative_to not in (None, baseline):  # known only now, so the report comes first
        raise TokenizerError(
            f"There is no group {quoted(options.relative_to)}, so costs are relative to "
            f"{quoted(baseline)}. The groups are {join_quoted(groups, 12)}."
        )
    return int(bool(faults))


def _suggest_grouping(options: Namespace) -> None:
    if not expanded(options.corpus).is_file():  # a pipe cannot be read twice
        return
    with suppress(TokenizerError):  # the file may need its --encoding
        if column := language_column(read_columns(options.corpus).names):
            warn(f"Rows are grouped by script. For languages, add --group-by {column}")


def _subject(name: str, options: Namespace) -> Subject:
    subject = Subject(name, load(name, name if len(options.sources) > 1 else ""))
    if reason := subject.folder.unreadable.get(CONFIG_NAME):
        warn(f"{name}: {CONFIG_NAME} was not read. {reason}")
    if options.max_over_limit and not subject.limit(options.max_length):
        raise TokenizerError(
            f"{name} has no model_max_length, so --max-over-limit needs --max-length."
        )
    return subject


def _faults(result: TokenizerAudit, options: Namespace) -> Iterator[str]:
    total = result.total
    for name, number, whole, noun in (
        ("unknown", total.unknown_characters, total.characters, "unknown character"),
        ("dropped", total.dropped_characters, total.characters, "dropped character"),
        ("over-limit", result.rows_over_limit, total.rows, "over-long row"),
    ):
        threshold = getattr(options, f"max_{name.replace('-', '_')}")
        if threshold and threshold.is_passed_by(number, whole):
            yield f"{count(number, noun)}, and --max-{name} is {threshold.text}."
    for first in result.failures[:1]:
        yield f"{count(total.failed_rows, 'row')} failed. Row {first.example.row:,}: {first.error}"


def _options(words: Sequence[str]) -> Namespace:
    parser = Parser(
        "tokenloupe audit",
        description="Says what each tokenizer makes of a corpus: its cost, and the text it loses.",
        epilog="Exit status: 0 fine, 1 a threshold is passed or a row fails, "
        "2 bad usage or unusable input. MOST is a count, or a share such as 0.5%.",
    )
    add = parser.add_argument
    add("corpus", metavar="CORPUS", help="lines of text, .csv, .tsv, .jsonl (or .gz), or .parquet")
    add("sources", metavar="SOURCE", nargs="+", help=f"{FILE_HELP}; up to {MAX_TOKENIZERS}")
    add("--column", metavar="NAME", help="the column with the text, or with messages")
    add("--group-by", metavar="NAME", help="a column, such as language; default: script")
    add("--relative-to", metavar="GROUP", help="default: the group with the most text")
    add("--max-length", metavar="N", type=_positive, help="in tokens; default: model_max_length")
    add("--sample", metavar="N", type=_positive, help="count only this many random rows")
    add("--seed", metavar="N", type=int, help="of the sample; default: 0")
    for name, what in (
        ("unknown", "characters are unknown"),
        ("dropped", "characters are dropped"),
        ("over-limit", "rows are over the limit"),
    ):
        add(f"--max-{name}", metavar="MOST", type=Threshold.parse, help=f"fail if more {what}")
    add("--workers", metavar="N", type=_positive, help="processes; default: one for each core")
    parser.add_encoding("the corpus")
    add("--json", action="store_true", help="print JSON")
    parser.add_python()
    options = parser.read(words)
    if len(options.sources) > MAX_TOKENIZERS:
        parser.error(f"at most {MAX_TOKENIZERS} tokenizers can be audited at once")
    if options.seed is not None and options.sample is None:
        parser.error("--seed needs --sample")
    if (options.workers or 0) > MAX_WORKERS:
        parser.error(f"--workers can be at most {MAX_WORKERS}")
    return options


def _positive(text: str) -> int:
    if not (re.fullmatch("[0-9]{1,10}", text) and 1 <= int(text) <= MAX_LENGTH):
        raise ArgumentTypeError(f"{quoted(text)} is not a whole number from 1 to {MAX_LENGTH}")
    return int(text)
