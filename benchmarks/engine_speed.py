"""Measures encoding, loading, tracing and scaling against the library."""

import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from statistics import geometric_mean

from tokenloupe.benchmarks import texts
from tokenloupe.benchmarks.report import Measurement
from tokenloupe.scripts import new_library

Figures = dict[str, float]
Files = Mapping[str, Path]

WORKER = Path(__file__).with_name("worker.py")
LARGE_FILE_BYTES = 9_000_000
MEAN_TARGETS = {"prose": 1, "code": 1, "multilingual": 1.5}
PYTHONS = {"ours": sys.executable, "0.23.3": sys.executable, "1.0.0": new_library.PYTHON}


def rows(files: Files, rounds: int) -> Iterator[Measurement]:
    for kind in texts.KINDS:
        tasks = [("encode", side) for side in PYTHONS]
        if kind == "prose":
            tasks.append(("trace", "ours"))
        results = {name: _best(tasks, path, kind, rounds) for name, path in files.items()}
        yield from _encoding(kind, results)
        if kind == "prose":
            large = [name for name in files if files[name].stat().st_size >= LARGE_FILE_BYTES]
            yield from _loading({name: results[name] for name in large})
            for name, each in results.items():
                seconds, encode = each["trace", "ours"]["trace"], each["encode", "ours"]["encode"]
                measure = "Trace and first window, to our encode"
                yield Measurement(measure, name, seconds, encode, "s", 3)
    for name, path in files.items():
        figures = _run("growth", "ours", path, "prose")
        for text, target in (("prose", 15), ("word", 25)):
            for cost, unit in (("time", "s"), ("memory", "MB")):
                long, short = (figures[f"{text} {cost} {size}"] for size in ("long", "short"))
                yield Measurement(f"Ten times the {text}: {cost}", name, long, short, unit, target)


Results = Mapping[str, Mapping[tuple[str, str], Figures]]


def _encoding(kind: str, results: Results) -> Iterator[Measurement]:
    measure = f"Encode {kind}, to 0.23.3"
    times = []
    for name, each in results.items():
        ours, old, new = (each["encode", side] for side in PYTHONS)
        if ours["digest"] != old["digest"]:
            raise SystemExit(f"On {name}, our IDs or offsets for the {kind} are not the library's.")
        times.append((ours["encode"], old["encode"]))
        note = f"1.0.0: {new['encode']:.2f} s" if new else "1.0.0 refuses it"
        yield Measurement(measure, name, *times[-1], "s", 2 if kind == "prose" else None, note)
    ours_mean, old_mean = map(geometric_mean, zip(*times, strict=True))
    yield Measurement(measure, "geometric mean", ours_mean, old_mean, "s", MEAN_TARGETS[kind])


def _loading(results: Results) -> Iterator[Measurement]:
    for key, title, unit in (("load", "Time", "s"), ("memory", "Peak memory", "MB")):
        for name, each in results.items():
            ours, old, new = (each["encode", side].get(key, 0) for side in PYTHONS)
            note = f"1.0.0: {new:.2f} {unit}" if new else "1.0.0 refuses it"
            measure = f"{title} to the first token, to 0.23.3"
            yield Measurement(measure, name, ours, old, unit, 1.5, note)


def _best(
    tasks: list[tuple[str, str]], file: Path, kind: str, rounds: int
) -> dict[tuple[str, str], Figures]:
    """Returns each task's best figures. Tasks alternate, so machine load affects all alike."""
    turns = [{task: _run(*task, file, kind) for task in tasks} for _ in range(rounds)]
    return {
        task: {key: min(turn[task][key] for turn in turns) for key in turns[0][task]}
        for task in tasks
    }


def _run(task: str, side: str, file: Path, kind: str) -> Figures:
    command = [PYTHONS[side], "-P", WORKER, task, side, file, texts.path_of(kind)]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    if done.returncode and side != "1.0.0":
        raise SystemExit(f"{side} failed on {file}:\n{done.stderr}")
    figures: Figures = json.loads(done.stdout) if not done.returncode else {}
    return figures
