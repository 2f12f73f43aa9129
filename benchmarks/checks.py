"""`check` beside the library's load, and Compare on a corpus beside counting it with both sides.

Each measure runs in a process of its own, so that every cache is cold.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import chain, islice, zip_longest
from multiprocessing import get_context
from pathlib import Path

import tokenizers

from tokenloupe.benchmarks import texts
from tokenloupe.benchmarks.report import Measurement
from tokenloupe.engine import ModelFolder, Tokenizer, diagnose
from tokenloupe.engine.comparison import compare_corpus
from tokenloupe.engine.corpus.counting import RowCounter
from tokenloupe.engine.jobs import finish

LINES = 10_000
BATCH_ROWS = 2000
WITH_TARGET = ("qwen3", "gemma3")
EDITS: dict[str, dict[str, object]] = {
    "the decoder": {"op": "add", "path": "/decoder", "value": {"type": "Fuse"}},
    "a merge": {"op": "remove", "path": "/model/merges/1000"},
}


def rows(files: Mapping[str, Path], rounds: int) -> Iterator[Measurement]:
    for name, path in files.items():
        ours, theirs = _best(rounds, partial(_check, path), partial(_load, path))
        target: float | None = 3 if name in WITH_TARGET else None
        yield Measurement("Check, to the library's load", name, ours, theirs, "s", target)
        for edited in EDITS if name in WITH_TARGET else ():
            [again] = _best(rounds, partial(_check_again, path, edited))
            yield Measurement(
                "Check after an edit, to the first", name, again, ours, "s", None, edited
            )
    has_both = all(name in files for name in WITH_TARGET)
    names = WITH_TARGET if has_both else tuple(files)[:2]
    paths, lines = [files[name] for name in names], _lines()
    ours, theirs = _best(rounds, partial(_compare, paths, lines), partial(_count, paths, lines))
    measure, target = f"Compare on {LINES:,} lines, to two audits", 1.5 if has_both else None
    yield Measurement(measure, " and ".join(names), ours, theirs, "s", target)


def _lines() -> list[str]:
    """Returns lines of prose, code and many languages, in turn."""
    kinds = (texts.path_of(kind).read_text(encoding="utf-8").split("\n") for kind in texts.KINDS)
    turns = zip_longest(*(filter(str.strip, lines) for lines in kinds), fillvalue="")
    return list(islice(filter(None, chain.from_iterable(turns)), LINES))


def _best(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """Returns each measure's least CPU time. They take turns, so that load affects them alike."""
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        turns = [[pool.submit(each).result() for each in measures] for _ in range(rounds)]
    return list(map(min, zip(*turns, strict=True)))


def _seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    _result = work()  # held, so that freeing it is not timed
    return time.process_time() - start


def _load(path: Path) -> float:
    return _seconds(partial(tokenizers.Tokenizer.from_file, str(path)))


def _check(path: Path) -> float:
    return _seconds(lambda: (folder := ModelFolder.open(path), diagnose(folder)))


def _check_again(path: Path, edited: str) -> float:
    diagnose(folder := ModelFolder.open(path))
    return _seconds(lambda: diagnose(folder.patched([EDITS[edited]])))


def _compare(paths: list[Path], lines: list[str]) -> float:
    a, b = map(Tokenizer.from_file, paths)
    return _seconds(lambda: finish(compare_corpus(a, b, lines)))


def _count(paths: list[Path], lines: list[str]) -> float:
    sides = list(map(Tokenizer.from_file, paths))
    batches = [lines[start : start + BATCH_ROWS] for start in range(0, len(lines), BATCH_ROWS)]
    return _seconds(lambda: [list(map(RowCounter(side).count, batches)) for side in sides])
