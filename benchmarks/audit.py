"""Measures `tokenloupe audit` against the library's `encode_batch_fast`, and its peak memory."""

import json
import random
import re
import subprocess
import sys
import sysconfig
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any

from tokenloupe.benchmarks import texts
from tokenloupe.benchmarks.report import Measurement
from tokenloupe.engine.jobs import core_count
from tokenloupe.scripts.serving import TOKENLOUPE

SIZE = 30_000_000  # bytes of text
POLL_SECONDS = 0.05

LIBRARY = """
import json, sys, time, tokenizers
tokenizer = tokenizers.Tokenizer.from_file(sys.argv[2])
tokenizer.no_truncation(), tokenizer.no_padding()
rows = [json.loads(line)["text"] for line in open(sys.argv[1], "rb")]
tokens = seconds = 0
for at in range(0, len(rows), 10_000):
    start = time.perf_counter()
    batch = tokenizer.encode_batch_fast(rows[at : at + 10_000], add_special_tokens=False)
    seconds += time.perf_counter() - start
    tokens += sum(map(len, batch))
print(json.dumps({"tokens": tokens, "seconds": seconds}))
"""


def rows(files: Mapping[str, Path], rounds: int) -> Iterator[Measurement]:
    whole, tenth = _corpora()
    for name, path in files.items():
        library = [sys.executable, "-c", LIBRARY, whole, path]
        turns = [(_timed(_audit(whole, path)), _timed(library)) for _ in range(rounds)]
        (seconds, report), (process, theirs) = (
            min(side, key=lambda turn: turn[0]) for side in zip(*turns, strict=True)
        )
        if report["tokenizers"][0]["tokens"] != theirs["tokens"]:
            raise SystemExit(f"With {name}, the audit and the library count differently.")
        measure = f"Audit of {SIZE / 1e6:g} MB, whole process, to encode_batch_fast alone"
        note = f"Wall time on {core_count()} cores; the library's whole process: {process:.3g} s"
        yield Measurement(measure, name, seconds, theirs["seconds"], "s", 1, note)
        if sys.platform == "linux":
            more, fewer = (_peak_megabytes(_audit(each, path)) for each in (whole, tenth))
            measure = "Peak memory of audit, ten times the rows"
            yield Measurement(measure, name, more, fewer, "MB", 1.5, "With its workers")


def _audit(corpus: Path, tokenizer: Path) -> list[Any]:
    return [TOKENLOUPE, "audit", corpus, tokenizer, "--json"]


def _timed(command: list[Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    output = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return time.perf_counter() - start, json.loads(output)


def _peak_megabytes(command: list[Any]) -> float:
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, _kilobytes(process.pid))
            time.sleep(POLL_SECONDS)
    return peak * 1024 / 1e6


def _kilobytes(process_id: int) -> int:
    """Sums the memory of a process and its descendants. A shared page counts once."""
    folder = Path("/proc", str(process_id))
    with suppress(OSError, IndexError):  # it has just ended
        own = int(re.findall(r"Pss:\s*(\d+)", (folder / "smaps_rollup").read_text())[0])
        children = " ".join(each.read_text() for each in folder.glob("task/*/children"))
        return own + sum(_kilobytes(int(child)) for child in children.split())
    return 0


def _corpora() -> tuple[Path, Path]:
    """Returns a corpus in which no row repeats, and its first tenth."""
    whole, tenth = (texts.FOLDER / f"corpus-{size}.jsonl" for size in (SIZE, SIZE // 10))
    if not tenth.exists():
        seen: set[str] = set()
        lines, size = [], 0
        for row in chain(texts.prose(), texts.multilingual(), _code()):
            if row.strip() and row not in seen:
                seen.add(row)
                lines.append(json.dumps({"text": row}, ensure_ascii=False).encode() + b"\n")
                if (size := size + len(row.encode())) >= SIZE:
                    break
        else:
            raise SystemExit(f"Found only {size:,} bytes of text, and {SIZE:,} are needed.")
        random.Random(0).shuffle(lines)
        whole.write_bytes(b"".join(lines))
        tenth.write_bytes(b"".join(lines[: len(lines) // 10]))
    return whole, tenth


def _code() -> Iterator[str]:
    """Yields the paragraphs of the standard library's modules, then of the installed packages'."""
    installed = sorted(Path(sysconfig.get_path("purelib")).rglob("*.py"))
    random.Random(0).shuffle(installed)
    modules = (path.read_text(encoding="utf-8", errors="replace") for path in installed)
    for module in chain(texts.code(), modules):
        yield from module.split("\n\n")
