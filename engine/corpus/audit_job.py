"""Audits tokenizers on a corpus, in one pass over it."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from itertools import chain, islice
from typing import Any, TypeVar

from tokenloupe.engine.corpus.auditor import Auditor, summarize, tally_batch
from tokenloupe.engine.corpus.records import Audit
from tokenloupe.engine.corpus.rows import PROGRESS_STEPS, ReadOptions, open_rows
from tokenloupe.engine.corpus.subject import Subject
from tokenloupe.engine.corpus.tables import CorpusSource
from tokenloupe.engine.corpus.tally import Tally
from tokenloupe.engine.jobs import Job, Pool, Progress, Shared
from tokenloupe.engine.wording import count

T = TypeVar("T")

SMALL_CORPUS = 10_000  # characters; below this, counting takes less time than starting a worker


def audit(
    source: CorpusSource,
    subjects: Sequence[Subject],
    options: ReadOptions,
    *,
    max_length: int | None = None,
    pool: Pool | None = None,
) -> Job[Audit]:
    """Counts in the pool's workers, or with no pool in this process. The result is the same."""
    yield Progress("Reading the corpus", 0, PROGRESS_STEPS)
    with open_rows(source, options) as reader:
        auditors = [Shared(Auditor.of(each, max_length, reader.has_messages)) for each in subjects]
        batches = reader.batches()
        if options.sample:
            batches = iter((yield from reader.sample(options.sample)))
        first = list(islice(batches, 1))
        if not reader.has_messages and sum(map(len, first[0].texts)) < SMALL_CORPUS:
            first += islice(batches, 1)
            pool = pool if len(first) > 1 else None
        yield Progress("Loading the tokenizers and counting the first rows", 0, PROGRESS_STEPS)
        tallies, rows = [Tally() for _ in subjects], 0
        calls = ((auditors, batch) for batch in chain(first, batches))
        with closing(_map(pool, tally_batch, calls)) as results:
            for parts in results:
                for tally, part in zip(tallies, parts, strict=True):
                    tally.add(part)
                rows += sum(each.rows for each in parts[0].groups.values())
                task = f"Counted {count(rows, 'row')}"
                if options.sample:
                    yield Progress(task, rows, min(options.sample, reader.rows))
                else:
                    yield reader.progress(task, rows)
    audits = tuple(_map(pool, summarize, zip(auditors, tallies, strict=True)))
    return Audit(audits, rows, reader.rows, reader.column, reader.group_by, tuple(reader.notes))


def _map(
    pool: Pool | None, function: Callable[..., T], calls: Iterable[Sequence[Any]]
) -> Generator[T, None, None]:
    return pool.map_ordered(function, calls) if pool else (function(*each) for each in calls)
