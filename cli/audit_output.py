"""An audit, for a terminal."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import PurePath

from rich.bar import Bar
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from tokenloupe.engine.corpus import BY_SCRIPT, Audit, Cell, TokenizerAudit
from tokenloupe.engine.folder import TOKENIZER_NAME, short_name
from tokenloupe.engine.text import character_name, printable, quoted, visible
from tokenloupe.engine.wording import count
from tokenloupe.render.corpus import summary as words

MAX_LOSSES = 20
MAX_LINES = 5
MAX_TOKENS = 10
MAX_BINS = 12
MAX_NAME = 24
BAR_WIDTH = 30
GAP = 2  # between columns


def print_audit(out: Console, audit: Audit, baseline: str) -> None:
    names = words.numbered([_short(each.name) for each in audit.tokenizers])
    renamed = (replace(it, name=name) for it, name in zip(audit.tokenizers, names, strict=True))
    audit = replace(audit, tokenizers=tuple(renamed))
    _print_summary(out, words.summary(audit))
    out.print(words.corpus_line(audit))
    if len(names) > 1 or len(audit.group_names) > 1:
        _print_groups(out, audit, baseline)
    for each in audit.tokenizers:
        out.print()
        if len(names) > 1:
            _print_summary(out, words.summary_of_one(each))
        _print_tokenizer(out, each)
    if len(names) > 1:  # by now the first line has scrolled away
        out.print()
        _print_summary(out, words.summary(audit))


def _short(name: str) -> str:
    is_in_folder = PurePath(name).name == TOKENIZER_NAME and PurePath(name).parent.name
    return short_name(str(PurePath(name).parent) if is_in_folder else name)


def _print_summary(out: Console, summary: words.Summary) -> None:
    line = Text.assemble((summary.sentence, "bold"), " ", summary.aside)
    line.rstrip()
    out.print(line, soft_wrap=True)


def _print_groups(out: Console, audit: Audit, baseline: str) -> None:
    out.print(f"\nTokens per character, and relative to {quoted(baseline)}.", end=" ")
    out.print("* is the fewest without loss." if len(audit.tokenizers) > 1 else "", soft_wrap=True)
    groups = [None, *audit.group_names]
    cells = [audit.cells(group, baseline) for group in groups]
    names = ("All rows" if group is None else printable(group) for group in groups)
    labels = [Text(each) for each in (printable(audit.group_by or BY_SCRIPT), *names)]
    for label in labels:
        label.truncate(MAX_NAME, overflow="ellipsis")
    rows = [Text("rows"), *(Text(f"{line[0].counts.rows:,}") for line in cells)]
    columns = [
        [Text(printable(each.name)), *(_cell(line[at]) for line in cells)]
        for at, each in enumerate(audit.tokenizers)
    ]
    for at, part in enumerate(_parts(columns, out.width - _width(labels) - _width(rows))):
        table = Table(box=None, pad_edge=False)
        table.add_column(labels[0], no_wrap=True)
        table.add_column(rows[0], justify="right")
        for column in part:
            table.add_column(column[0], overflow="fold")
        for line in list(zip(labels, rows, *part, strict=True))[1:]:
            table.add_row(*line)
        out.print(Padding(table, (min(at, 1), 0, 0, 0), expand=False))


def _width(column: Sequence[Text]) -> int:
    return max(each.cell_len for each in column) + GAP


def _parts(columns: Sequence[list[Text]], room: int) -> list[list[list[Text]]]:
    """Splits a table's columns into runs that fit the terminal, so that no cell wraps."""
    parts = [[columns[0]]]
    for column in columns[1:]:
        if sum(map(_width, [*parts[-1], column])) > room + GAP:
            parts.append([])
        parts[-1].append(column)
    return parts


def _cell(cell: Cell) -> Text:
    text = f"{words.rate_of(cell)} {words.relative_cost_of(cell)}"
    if loss := words.loss_of(cell.counts):
        return Text(f"{text} {loss}", "red")
    return Text(f"{text} *", "bold") if cell.is_best else Text(text)


def _print_tokenizer(out: Console, audit: TokenizerAudit) -> None:
    total = audit.total
    rate = f": {total.tokens_per_character:.3f} per character" if total.characters else ""
    out.print(f"{count(total.tokens, 'token')} for {count(total.characters, 'character')}{rate}.")
    if answers := audit.answers:
        out.print(words.answers_line(audit), soft_wrap=True)
        rows = [(f"row {each.row:,}",) for each in answers.examples[:MAX_LINES]]
        _print_list(out, "Rows whose answer is cut off", rows, answers.rows_cut_off)
    _print_lengths(out, audit)
    losses = [
        (
            quoted(it.character),
            character_name(it.character),
            words.fate_of(it),
            f"{it.occurrences:,}",
            f"row {it.example.row:,}",
        )
        for it in audit.losses[:MAX_LOSSES]
    ]
    title = f"Lost characters: {len(audit.losses):,} distinct"
    _print_list(out, title, losses, len(audit.losses))
    if len(audit.losses) > len(losses):
        out.print("  --json lists them all.")
    failures = [(f"row {it.example.row:,}", printable(it.error)) for it in audit.failures]
    _print_list(out, "Rows that fail", failures[:MAX_LINES], total.failed_rows)
    changed = [
        (f"row {row:,}", quoted(text[position:], 24), "decodes as", quoted(decoded, 24))
        if decoded is not None
        else (f"row {row:,}", "cannot be decoded")
        for (row, text, position, _), decoded in audit.changed[:MAX_LINES]
    ]
    _print_list(out, f"Rows that do not round-trip: {audit.changed_rows:,}", changed)
    costly = [
        (
            count(it.tokens, "token"),
            quoted(it.word, 20),
            f"×{it.occurrences:,}",
            f"row {it.example.row:,}",
        )
        for it in audit.costly_words[:MAX_LINES]
    ]
    _print_list(out, "Costliest words, after normalization", costly)
    tokens = (
        f"{visible(it.text)} {it.occurrences:,}" for it in audit.commonest_tokens[:MAX_TOKENS]
    )
    out.print(Text.assemble(("Commonest tokens: ", "bold"), "   ".join(tokens)))
    unused = f"{audit.unused_entries:,} of {audit.entries:,}"
    out.print(Text.assemble(("Unused entries: ", "bold"), unused))


def _print_lengths(out: Console, audit: TokenizerAudit) -> None:
    figures = ", ".join(f"{name} {length:,}" for name, length in words.percentiles(audit))
    bins = audit.lengths.histogram(MAX_BINS)
    tallest = max(each.rows for each in bins) or 1
    bars = [
        (f"{shortest:,} to {longest:,}", Bar(tallest, 0, rows, width=BAR_WIDTH), f"{rows:,}")
        for shortest, longest, rows in bins
    ]
    _print_list(out, f"Row lengths: {figures}", bars)
    out.print(f"  {words.length_note(audit)}")
    over = [it for it in audit.longest_rows if audit.limit and it.length > audit.limit.tokens]
    lines = [(f"row {it.example.row:,}", count(it.length, "token")) for it in over[:MAX_LINES]]
    _print_list(out, "Rows over the limit", lines, audit.rows_over_limit)


def _print_list(
    out: Console, title: str, lines: Sequence[Iterable[RenderableType]], total: int = 0
) -> None:
    if not lines:
        return
    table = Table.grid(padding=(0, 2))
    for line in lines:
        table.add_row(*line)
    out.print(title, style="bold")
    out.print(Padding.indent(table, 2))
    if total > len(lines):
        out.print(f"  and {total - len(lines):,} more")
