"""Compares two tokenizers on each row of a corpus."""

import csv
import io
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from heapq import nlargest
from itertools import chain

from tokenloupe.engine import gc_pause
from tokenloupe.engine.comparison.by_files.file_match import check_tokenizers
from tokenloupe.engine.comparison.on_corpus.counted_rows import CountedPair, RowResult
from tokenloupe.engine.comparison.on_corpus.figures import (
    CorpusComparison,
    CorpusCounts,
    CorpusGroup,
    CorpusRow,
)
from tokenloupe.engine.comparison.on_corpus.framing import truncated_tokens
from tokenloupe.engine.comparison.verdict import SEVERITY, Run, TextInput, differ, verdict_on
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.text.script_detection import main_script
from tokenloupe.engine.text.visible_text import escape_formula
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.wording import count

BATCH_ROWS, BATCH_CHARACTERS = 2000, 200_000
MAX_DIFFERENT = 50
LENGTHS = (20, 50, 100, 200, 500, 2000)  # the longest row of each group but the last


def compare_corpus(
    a: Tokenizer, b: Tokenizer, texts: Sequence[str], numbers: Sequence[int] = ()
) -> Job[CorpusComparison]:
    """Compares each text. `numbers` are the row numbers, if they are not simply 1, 2, 3."""
    check_tokenizers(a, b)
    pair, numbers = CountedPair(a, b), numbers or range(1, len(texts) + 1)
    counted = chain.from_iterable(map(pair.results, _batches(texts)))
    rows, differing = [], []
    for done, text in enumerate(texts):
        yield Progress("Comparing rows", done, len(texts))
        verdict, differs, ours, theirs = next(counted) or traced_result(a, b, text)
        rows.append(CorpusRow(numbers[done], text, main_script(text), verdict, ours, theirs))
        if differs:
            differing.append(rows[-1])
    return _comparison(rows, differing)


@gc_pause.paused()
def _comparison(rows: Sequence[CorpusRow], differing: Sequence[CorpusRow]) -> CorpusComparison:
    verdicts = Counter(row.verdict for row in rows)
    by_script = _groups(rows, lambda row: row.script)
    whole = _group("", rows)
    return CorpusComparison(
        summary=_summary(rows, len(differing)),
        differing=len(differing),
        verdicts=tuple(sorted(verdicts.items(), key=lambda each: -SEVERITY[each[0]])),
        a=whole.a,
        b=whole.b,
        by_script=tuple(sorted(by_script, key=lambda group: -group.rows)),
        by_length=_groups(sorted(rows, key=lambda row: len(row.text)), _length_group),
        most_different=tuple(nlargest(MAX_DIFFERENT, differing, key=_distance)),
        rows=tuple(rows),
    )


def _batches(texts: Sequence[str]) -> Iterator[Sequence[str]]:
    start = size = 0
    for end, text in enumerate(texts, 1):
        size += len(text)
        if size >= BATCH_CHARACTERS or end - start == BATCH_ROWS or end == len(texts):
            yield texts[start:end]
            start, size = end, 0


def traced_result(a: Tokenizer, b: Tokenizer, text: str) -> RowResult:
    first, second = Run(a, TextInput(text)), Run(b, TextInput(text))
    verdict = verdict_on(first, second)
    return RowResult(verdict, differ(first, second), _figures(first), _figures(second))


def _figures(run: Run) -> CorpusCounts:
    trace, ids = run.trace, run.model_ids
    encoding, decoding, model = trace.encoding, trace.decoding, trace.model_step
    if encoding is None or decoding is None or model is None:
        return CorpusCounts(failed=1)
    decoded = trace.decoded
    if [decoding.ids[at] for at in decoding.used] != ids:
        decoded = run.tokenizer.trace_decode(ids, skip_special_tokens=False).decoded
    return CorpusCounts(
        rows=1,
        characters=len(trace.text),
        words=len(trace.text.split()),
        tokens=len(ids),
        unknown=model.after[0].kinds.count("unknown"),
        dropped=0 if decoded == trace.text else trace.fates.count("dropped"),
        round_trips=int(decoded == trace.text),
        special=encoding.kinds.count("special"),
        padding=encoding.kinds.count("padding"),
        truncated=truncated_tokens(trace.steps),
    )


def _groups(rows: Sequence[CorpusRow], key: Callable[[CorpusRow], str]) -> tuple[CorpusGroup, ...]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return tuple(_group(name, members) for name, members in groups.items())


def _group(name: str, rows: Sequence[CorpusRow]) -> CorpusGroup:
    a, b = CorpusCounts.total(row.a for row in rows), CorpusCounts.total(row.b for row in rows)
    return CorpusGroup(name, len(rows), a, b)


def _length_group(row: CorpusRow) -> str:
    at = bisect_left(LENGTHS, len(row.text))
    if at == len(LENGTHS):
        return f"over {LENGTHS[-1]:,}"
    return f"{LENGTHS[at - 1] + 1:,} to {LENGTHS[at]:,}" if at else f"up to {LENGTHS[0]}"


def _distance(row: CorpusRow) -> tuple[bool, float, int]:
    """Ranks a row by its ratio of token counts, damped so that 1:3 ranks below 40:90."""
    gap = abs(row.a.tokens - row.b.tokens) / (min(row.a.tokens, row.b.tokens) + 10)
    return row.verdict == "one_fails", gap, SEVERITY[row.verdict]


def _summary(rows: Sequence[CorpusRow], differing: int) -> str:
    if not differing:
        failing = sum(row.verdict == "both_fail" for row in rows)
        alike = f" Both fail in the same way on {failing:,} of them." if failing else ""
        return f"No difference on {count(len(rows), 'row')}.{alike}"
    both = _group("", [row for row in rows if not row.a.failed and not row.b.failed])
    ours, theirs = both.a.tokens, both.b.tokens
    totals = f"A: {count(ours, 'token')}. B: {count(theirs, 'token')}"
    if ours and ours != theirs:
        totals += f", {abs(theirs - ours) / ours:.1%} {'more' if theirs > ours else 'fewer'}"
    failing = len(rows) - both.rows
    omitted = f" These totals omit {count(failing, 'row')} where A or B fails." if failing else ""
    return f"They differ on {differing:,} of {count(len(rows), 'row')}. {totals}.{omitted}"


def corpus_csv(result: CorpusComparison) -> bytes:
    """Returns a CSV file with one line for each row of the corpus."""
    names = CorpusCounts._fields[3:]
    output = io.StringIO()
    writer = csv.writer(output, quoting=csv.QUOTE_NONNUMERIC)
    sided = [f"{name}_{side}" for name in names for side in "ab"]
    writer.writerow(["row", "text", "script", "characters", "words", "verdict", *sided])
    for row in result.rows:
        sizes = len(row.text), len(row.text.split())
        numbers = [getattr(side, name) for name in names for side in (row.a, row.b)]
        text = escape_formula(row.text)
        writer.writerow([row.number, text, row.script, *sizes, row.verdict, *numbers])
    # The byte order mark is how Excel knows that it is UTF-8.
    return output.getvalue().encode("utf-8-sig")
