"""Takes one measurement in a fresh process, so that every cache is cold, and prints JSON.

    worker.py TASK SIDE FILE TEXT_FILE

It also runs in the environment of `tokenizers` 1.0.0, where Tokenloupe is not installed.
"""

import json
import re
import resource
import sys
import tracemalloc
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from time import process_time
from typing import Any, TypeVar

T = TypeVar("T")
Figures = dict[str, float]

WORD_LETTERS = 200_000


def timed(work: Callable[[], T]) -> tuple[T, float]:
    start = process_time()
    result = work()
    return result, process_time() - start


def peak_bytes() -> int:
    # Linux counts the parent's peak in `ru_maxrss`, so its own figure is better.
    if (status := Path("/proc/self/status")).exists():
        return 1024 * int(re.findall(r"VmHWM:\s*(\d+)", status.read_text())[0])
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def open_file(module: Any, side: str, file: str) -> Any:
    tokenizer = module.Tokenizer.from_file(file)
    if side == "1.0.0":
        tokenizer = tokenizer.compile()
    tokenizer.encode("Hello")
    return tokenizer


def encoded(tokenizer: Any, side: str, text: str) -> tuple[Any, Any]:
    encoding = tokenizer.encode(text)
    return encoding.ids, () if side == "1.0.0" else encoding.offsets


def encode(module: Any, side: str, file: str, text: str) -> Figures:
    before = peak_bytes()
    tokenizer, load = timed(partial(open_file, module, side, file))
    memory = (peak_bytes() - before) / 1e6
    result, seconds = timed(partial(encoded, tokenizer, side, text))
    digest = hash(tuple(map(tuple, result)))
    return {"load": load, "memory": memory, "encode": seconds, "digest": digest}


def trace(module: Any, side: str, file: str, text: str) -> Figures:
    draw = import_module("tokenloupe.render.pipeline.view").trace_view
    tokenizer = open_file(module, side, file)
    return {"trace": timed(lambda: json.dumps(draw(tokenizer.trace(text))))[1]}


def growth(module: Any, side: str, file: str, text: str) -> Figures:
    """Measures time and memory at two text lengths. No cache is kept between texts."""
    tokenizer = open_file(module, side, file)
    word = "".join(re.findall("[a-z]+", text))[:WORD_LETTERS]
    figures = {}
    for name, whole in (("prose", text), ("word", word)):
        works = [partial(encoded, tokenizer, side, t) for t in (whole[: len(whole) // 10], whole)]
        for size, work in zip(("short", "long"), works, strict=True):
            figures[f"{name} time {size}"] = min(timed(work)[1] for _ in range(3))
            figures[f"{name} memory {size}"] = _peak_allocation(work) / 1e6
    return figures


def _peak_allocation(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main(task: str, side: str, file: str, text_file: str) -> None:
    module = import_module("tokenloupe.engine" if side == "ours" else "tokenizers")
    measure = {each.__name__: each for each in (encode, trace, growth)}[task]
    print(json.dumps(measure(module, side, file, Path(text_file).read_bytes().decode())))


if __name__ == "__main__":
    main(*sys.argv[1:])
