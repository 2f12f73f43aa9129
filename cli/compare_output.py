"""A comparison, for a terminal."""

import json
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from tokenloupe.engine import Trace
from tokenloupe.engine.comparison import (
    Comparison,
    ConfigComparison,
    CorpusComparison,
    Difference,
    TextSearch,
)
from tokenloupe.engine.text import printable, quoted, visible
from tokenloupe.render.pipeline.rows import STAGE_TITLES

MAX_LINES = 20
MAX_TOKENS = 40
MAX_CHARACTERS = 200
MAX_ROWS = 5
MAX_DIFF_LINES = 60
DIFF_STYLES = {"-": "red", "+": "green"}
LEAD = 8  # what is shown before the first token or character that differs

FIGURES = [
    ("Tokens", "tokens", ",d"),
    ("  per character", "tokens_per_character", ".3f"),
    ("  per word", "tokens_per_word", ".3f"),
    ("Unknown tokens", "unknown_rate", ".2%"),
    ("Dropped characters", "dropped_rate", ".2%"),
    ("Exact round trips", "round_trip_rate", ".2%"),
    ("Special tokens added", "special", ",d"),
    ("Padding tokens added", "padding", ",d"),
    ("Tokens truncated", "truncated", ",d"),
    ("Rows that fail", "failed", ",d"),
]


def print_text(out: Console, result: Comparison) -> None:
    out.print(result.summary, style="bold", soft_wrap=True)
    if result.first_stage:
        out.print(f"First difference: {STAGE_TITLES[result.first_stage]}")
    if result.verdict != "identical":
        out.print()
        out.print(_results(result))
    heading = "Cause" if len(result.explaining) == 1 else "Causes"
    _print_list(out, heading, result.explaining)
    if not result.minimal:
        out.print("  Not all of these may be needed. A shorter text allows more trials.")
    _print_list(out, "Differences with no effect on this text", result.bystanders)


def _results(result: Comparison) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(style="bold")
    table.add_column(overflow="fold")
    traces = result.trace_a, result.trace_b
    ids, tokens, offsets, types = (
        [_column(trace, name) for trace in traces]
        for name in ("ids", "tokens", "offsets", "type_ids")
    )
    shows_offsets = result.same_ids and result.offsets_compared and offsets[0] != offsets[1]
    shows_types = result.same_ids and types[0] != types[1]
    start = _window_start(*(types if shows_types else offsets if shows_offsets else ids))
    rows = {"Tokens": [[f"[{visible(t[:MAX_CHARACTERS])}]" for t in each] for each in tokens]}
    rows |= {"IDs": ids} | ({"Offsets": offsets} if shows_offsets else {})
    rows |= {"Type IDs": types} if shows_types else {}
    cells = {
        title: [_excerpt(each, start, MAX_TOKENS, " ") for each in sides]
        for title, sides in rows.items()
    }
    decoded = [trace.decoded or "" for trace in traces]
    if result.verdict == "decoded":
        if decoded[0] == decoded[1]:
            decoded = [each or "" for each in result.decoded_with_specials]
        start = _window_start(*decoded)
        cells["Decoded"] = [visible(_excerpt(d, start, MAX_CHARACTERS, "")) for d in decoded]
    errors = (trace.decoding.error if trace.decoding else trace.error for trace in traces)
    cells["Error"] = [printable(str(error.problems[0])) if error else "" for error in errors]
    for title, sides in cells.items():
        shown = [(side, cell) for side, cell in zip("AB", sides, strict=True) if cell]
        for number, (side, cell) in enumerate(shown):
            table.add_row("" if number else title, side, Text(cell))
    return table


def _column(trace: Trace, name: str) -> list[str]:
    return [] if trace.encoding is None else list(map(str, getattr(trace.encoding, name)))


def _window_start(a: Sequence[str], b: Sequence[str]) -> int:
    unequal = (at for at, (ours, theirs) in enumerate(zip(a, b, strict=False)) if ours != theirs)
    first = next(unequal, 0 if a == b else min(len(a), len(b)))
    return first - LEAD if first > 2 * LEAD else 0


def _excerpt(parts: Sequence[str], start: int, limit: int, gap: str) -> str:
    more = len(parts) - start - limit
    opening, ending = "… " if start else "", f" … {more:,} more" if more > 0 else ""
    return opening + gap.join(parts[start:][:limit]) + ending


def _print_list(out: Console, heading: str, differences: Sequence[Difference]) -> None:
    if not differences:
        return
    out.print(f"\n{heading}", style="bold")
    for each in differences[:MAX_LINES]:
        where = printable(each.pointer[:MAX_CHARACTERS])
        if each.pointer_a is None:
            where += " (in B)"
        out.print(Text.assemble(f"  {each.summary} ", (where, "dim")), soft_wrap=True)
        _print_diff(out, each.diff or "")
        if each.needs_values and each.value_a and each.value_b:
            for side, value in (("A", each.value_a), ("B", each.value_b)):
                out.print(f"    {side}  {printable(value[:400])}", style="dim", soft_wrap=True)
    if (more := len(differences) - MAX_LINES) > 0:
        out.print(f"  … {more:,} more; --json has them all", style="dim")


def _print_diff(out: Console, diff: str) -> None:
    lines = diff.split("\n") if diff else []
    for line in lines[:MAX_DIFF_LINES]:
        out.print(Text(f"    {printable(line)}", DIFF_STYLES.get(line[0], "dim")), soft_wrap=True)
    if (more := len(lines) - MAX_DIFF_LINES) > 0:
        out.print(f"    … {more:,} more lines; --json has them all", style="dim")


def print_configs(out: Console, result: ConfigComparison, search: TextSearch | None) -> None:
    out.print(result.summary, style="bold", soft_wrap=True)
    out.print(result.stand_in_summary, soft_wrap=True)
    _print_list(out, "Settings", result.settings)
    _print_list(out, "Added tokens", result.added_tokens)
    _print_list(out, "tokenizer_config.json", result.tokenizer_config or ())
    for file in dict.fromkeys(each.file for each in result.other_files):
        _print_list(
            out, printable(file), [each for each in result.other_files if each.file == file]
        )
    if search is None:
        return
    tokens = result.vocabulary
    how = ", matched by their text" if tokens.respelled else ""
    out.print(f"\nTokens{how}", style="bold")
    out.print(
        f"  {len(tokens.shared):,} with the same ID, {len(tokens.other_id):,} with another, "
        f"{len(tokens.only_a):,} only in A, {len(tokens.only_b):,} only in B",
        soft_wrap=True,
    )
    out.print(f"\n{search.summary}", soft_wrap=True)
    if search.text is not None and quoted(search.text) != f'"{search.text}"':
        out.print(f"As JSON: {json.dumps(search.text)}", style="dim", soft_wrap=True)


def print_corpus(out: Console, result: CorpusComparison) -> None:
    out.print(result.summary, style="bold", soft_wrap=True)
    figures = _table("", "A", "B")
    for title, name, style in FIGURES:
        figures.add_row(title, *(_number(getattr(s, name), style) for s in (result.a, result.b)))
    out.print()
    out.print(figures)
    for title, groups in (("script", result.by_script), ("length", result.by_length)):
        table = _table(f"Tokens per character, by {title}", "Rows", "A", "B")
        for name, rows, *sides in groups:
            rates = (_number(side.tokens_per_character, ".3f") for side in sides)
            table.add_row(name, f"{rows:,}", *rates)
        out.print()
        out.print(table)
    if result.most_different:
        table = _table("The rows that differ most", "Row", "A", "B")
        for row in result.most_different[:MAX_ROWS]:
            counts = ("fails" if side.failed else f"{side.tokens:,}" for side in (row.a, row.b))
            table.add_row(Text(quoted(row.text)), f"{row.number:,}", *counts)
        out.print()
        out.print(table)


def _table(first: str, *others: str) -> Table:
    table = Table(box=None, padding=(0, 2, 0, 0), header_style="dim")
    table.add_column(first, overflow="fold")
    for heading in others:
        table.add_column(heading, justify="right")
    return table


def _number(value: float | None, style: str) -> str:
    return "-" if value is None else format(value, style)
