"""`tokenloupe trace`: the stages, for a terminal or as JSON."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Sequence

from rich.table import Table
from rich.text import Text

from tokenloupe.cli import terminal
from tokenloupe.cli.inputs import load
from tokenloupe.cli.parser import FILE_HELP, Parser
from tokenloupe.engine import Encoding, Step, Tokenizer, Trace
from tokenloupe.engine.files import decode_file, read_file
from tokenloupe.engine.folder import short_name
from tokenloupe.engine.limits import TEXT_FILE
from tokenloupe.engine.text import printable, visible
from tokenloupe.engine.trace import BpeWork, ModelWork, UnigramWork, WordPieceWork
from tokenloupe.render.overview import overview
from tokenloupe.render.pipeline.notices import all_notices
from tokenloupe.render.pipeline.rows import STAGE_TITLES

MAX_PARTS = 200
MAX_CHARACTERS = 2000


def _options(words: Sequence[str]) -> Namespace:
    parser = Parser(
        "tokenloupe trace",
        description="Prints what each stage of a tokenizer does to a text.",
        epilog="Exit status: 0 fine, 1 encoding or decoding fails, 2 bad usage or unusable input.",
    )
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_texts()
    parser.add_argument("--text-file", metavar="PATH", help="read TEXT from a file; - is stdin")
    parser.add_encoding("the text file")
    parser.add_argument("--explain", action="store_true", help="also print the model's work")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--html", action="store_true", help="print a page that works offline")
    options = parser.read(words)
    if (options.text is None) == (options.text_file is None):
        parser.error("give either TEXT or --text-file")
    if options.encoding is not None and options.text_file is None:
        parser.error("--encoding needs --text-file")
    return options


def run(words: Sequence[str]) -> int:
    options = _options(words)
    tokenizer = load(options.file).tokenizer
    text = options.text if options.text_file is None else _read_text(options)
    trace = tokenizer.trace(text, options.pair, options.special_tokens)
    if options.json:
        notes = [{"pointer": note.pointer, "message": note.message} for note in tokenizer.notes]
        print(json.dumps(trace.to_dict(explain=options.explain) | {"notes": notes}))
    elif options.html:
        from tokenloupe.render.html_export import as_html  # late, for it imports pandas

        page = as_html(trace, short_name(options.file), overview(tokenizer))
        sys.stdout.buffer.write(page.encode())
    else:
        _print_for_terminal(tokenizer, trace, explain=options.explain)
    return int(trace.decoded is None)


def _read_text(options: Namespace) -> str:
    if options.text_file == "-":
        data = sys.stdin.buffer.read(TEXT_FILE.size + 1)
        TEXT_FILE.check(len(data))
    else:
        data = read_file(options.text_file, TEXT_FILE)
    text, how_read = decode_file(data, options.encoding)
    if how_read:
        terminal.warn(f"{options.text_file}: {how_read} --encoding NAME reads it as another.")
    return text


def _print_for_terminal(tokenizer: Tokenizer, trace: Trace, *, explain: bool) -> None:
    console = terminal.console()
    console.print(overview(tokenizer), style="bold")
    for note in tokenizer.notes:
        console.print(f"Note: {printable(str(note))}", style="dim", soft_wrap=True)
    console.print(_stages(trace, explain=explain))
    if trace.encoding is not None:
        console.print(_tokens(trace.encoding))
    for notice in all_notices(trace):
        where = f" ({trace.error.pointer})" if trace.error and notice.kind == "error" else ""
        console.print(f"! {notice.text}{printable(where)}", style="yellow", soft_wrap=True)


def _stages(trace: Trace, *, explain: bool) -> Table:
    table = Table.grid(padding=(0, 2))
    table.add_column(style="dim", no_wrap=True)
    table.add_column(style="bold", no_wrap=True)
    table.add_column(overflow="fold")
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
    for heading in ("Token", "ID", "Offsets", "True span", "Word", "Type"):
        table.add_column(heading, overflow="fold")
    for at in range(min(len(encoding), MAX_PARTS)):
        offset, span, word = encoding.offsets[at], encoding.spans[at], encoding.word_ids[at]
        numbers = (encoding.ids[at], offset, "" if span == offset else span)
        rest = ("" if word is None else word, encoding.type_ids[at])
        table.add_row(_clipped(encoding.tokens[at]), *map(str, (*numbers, *rest)))
    return table
