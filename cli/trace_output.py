"""A trace, for a terminal."""

from collections.abc import Iterable, Iterator
from itertools import islice

from rich.table import Table
from rich.text import Text

from tokenloupe.cli import terminal
from tokenloupe.engine import DecodeTrace, Encoding, Step, Tokenizer, Trace
from tokenloupe.engine.id_lists import IdRow
from tokenloupe.engine.text import printable, visible
from tokenloupe.engine.trace import BpeWork, ModelWork, UnigramWork, WordPieceWork
from tokenloupe.engine.wording import count
from tokenloupe.render.overview import overview
from tokenloupe.render.pipeline.notices import all_notices, decoding_notices
from tokenloupe.render.pipeline.rows import STAGE_TITLES

MAX_PARTS = 200
MAX_CHARACTERS = 2000


def heading(tokenizer: Tokenizer) -> str:
    loaded_by = f", as {tokenizer.loaded_by} loads it" if tokenizer.loaded_by else ""
    return overview(tokenizer) + loaded_by


def print_heading(tokenizer: Tokenizer) -> None:
    console = terminal.console()
    console.print(heading(tokenizer), style="bold", soft_wrap=True)
    for note in tokenizer.notes:
        console.print(f"Note: {printable(str(note))}", style="dim", soft_wrap=True)


def row_remarks(row: IdRow, number: int, total: int) -> Iterator[str]:
    if total > 1:
        yield f"Row {number:,} of {total:,}"
    if row.ignored_labels:
        yield f"Left out: {count(row.ignored_labels, 'label')} of -100"


def print_decoding(trace: DecodeTrace, remarks: Iterable[str]) -> None:
    console, table = terminal.console(), _stage_table()
    console.print()
    for remark in remarks:
        console.print(remark, style="bold")
    more = len(trace.ids) - MAX_PARTS
    ending = f" … {more:,} more" if more > 0 else ""
    tokens = ("(none)" if each is None else f"[{_clipped(each)}]" for each in trace.tokens)
    table.add_row("IDs", "", " ".join(map(str, trace.ids[:MAX_PARTS])) + ending)
    table.add_row("Tokens", "", " ".join(islice(tokens, MAX_PARTS)) + ending)
    for step in trace.steps:
        table.add_row(STAGE_TITLES[step.stage], step.type, _output(step))
    if trace.decoded is not None:
        table.add_row("Result", "", _clipped(trace.decoded))
    console.print(table)
    for notice in decoding_notices(trace):
        console.print(f"! {notice.text}", style="yellow", soft_wrap=True)


def print_trace(tokenizer: Tokenizer, trace: Trace, *, explain: bool) -> None:
    print_heading(tokenizer)
    console = terminal.console()
    console.print(_stages(trace, explain=explain))
    if trace.encoding is not None:
        console.print(_tokens(trace.encoding))
    for notice in all_notices(trace):
        where = f" ({trace.error.pointer})" if trace.error and notice.kind == "error" else ""
        console.print(f"! {notice.text}{printable(where)}", style="yellow", soft_wrap=True)


def _stage_table() -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
    return table


def _stages(trace: Trace, *, explain: bool) -> Table:
    table = _stage_table()
    table.add_row()
    for text in [trace.text] if trace.pair is None else [trace.text, trace.pair]:
        table.add_row("Input", "", _clipped(text))
    for step in trace.steps:
        name = "" if step.stage == "added_tokens" else step.type
        table.add_row(STAGE_TITLES[step.stage], name, _output(step))
        if explain and step is trace.model_step:
            for index in range(min(len(trace.pre_tokens), MAX_PARTS)):
                for line in _work_lines(trace.explain(index, near=0)):
                    table.add_row("", "", Text(line, style="dim"))
    if trace.decoded is not None:
        table.add_row("Result", "", _clipped(trace.decoded))
    table.add_row()
    return table


def _clipped(text: str) -> str:
    more = len(text) - MAX_CHARACTERS
    return visible(text[:MAX_CHARACTERS]) + (f" … {more:,} more characters" if more > 0 else "")


def _output(step: Step) -> Text:
    parts = step.output
    if len(parts) == 1 and parts[0].id is None and step.stage != "pre_tokenizer":
        return Text(_clipped(parts[0].text))
    line = Text()
    for part in parts[:MAX_PARTS]:
        line.append("[", "dim").append(_clipped(part.text)).append("] ", "dim")
    return line.append(f"… {len(parts) - MAX_PARTS:,} more" if len(parts) > MAX_PARTS else "")


def _work_lines(work: ModelWork) -> Iterator[str]:
    def spaced(texts: Iterable[str]) -> str:
        return " ".join(map(_clipped, texts))

    ellipsis = "…" if work.end < len(work.text) else ""
    subject = _clipped(work.text[work.start : work.end]) + ellipsis
    if isinstance(work, BpeWork):
        yield f"{subject}: {spaced(symbol.text for symbol in work.symbols[:MAX_PARTS])}"
        for merge in work.merges[:MAX_PARTS]:
            sides = " + ".join(_clipped(side.text) for side in (merge.left, merge.right))
            yield f"  {sides} → {_clipped(merge.result.text)}  (rank {merge.rank:,})"
    elif isinstance(work, UnigramWork):
        yield f"{subject}:"
        for path in (work.best, *work.runners_up):
            yield f"  {path.score:.2f}  {spaced(work.text[e.start : e.end] for e in path.edges)}"
    elif isinstance(work, WordPieceWork) and work.attempts:
        tried = (_clipped(a.text) + (" ✗" if a.id is None else " ✓") for a in work.attempts)
        yield f"{subject}: {', '.join(tried)}"
    else:
        yield f"{subject}: {spaced(token.text for token in work.tokens)}"


def _tokens(encoding: Encoding) -> Table:
    more = len(encoding) - MAX_PARTS
    table = Table(box=None, padding=(0, 2, 0, 0), header_style="dim")
    table.caption = f"… {more:,} more; --json has them all" if more > 0 else None
    for title in ("Token", "ID", "Offsets", "True span", "Word", "Type"):
        table.add_column(title, overflow="fold")
    for at in range(min(len(encoding), MAX_PARTS)):
        offset, span, word = encoding.offsets[at], encoding.spans[at], encoding.word_ids[at]
        numbers = (encoding.ids[at], offset, "" if span == offset else span)
        rest = ("" if word is None else word, encoding.type_ids[at])
        table.add_row(_clipped(encoding.tokens[at]), *map(str, (*numbers, *rest)))
    return table
