"""`tokenloupe trace`: the stages, for a terminal or as JSON."""

import json
import sys
from argparse import Namespace
from collections.abc import Sequence

from tokenloupe.cli import terminal
from tokenloupe.cli import trace_output as output
from tokenloupe.cli.open_tokenizer import load, loaded_by_dict, warn_of_mismatch
from tokenloupe.cli.parser import FILE_HELP, Parser
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.files import decode_file, read_file
from tokenloupe.engine.folder import default_python, short_name
from tokenloupe.engine.id_lists import read_id_rows
from tokenloupe.engine.limits import TEXT_FILE
from tokenloupe.engine.trace import JSON_VERSION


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
    parser.add_argument("--ids", action="store_true", help="decode the IDs that TEXT holds")
    parser.add_argument(
        "--row", metavar="N", type=int, help="with --ids: one row of a batch, from 1"
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--html", action="store_true", help="print a page that works offline")
    parser.add_python()
    options = parser.read(words)
    if (options.text is None) == (options.text_file is None):
        parser.error("give either TEXT or --text-file")
    if options.encoding is not None and options.text_file is None:
        parser.error("--encoding needs --text-file")
    if options.row is not None and not options.ids:
        parser.error("--row needs --ids")
    if options.ids and (options.pair is not None or options.explain):
        parser.error("--pair and --explain are for a text, not for --ids")
    return options


def run(words: Sequence[str]) -> int:
    options = _options(words)
    with default_python(options.python):
        return _trace(options)


def _trace(options: Namespace) -> int:
    folder = load(options.file, tokenizer_only=True)
    tokenizer = folder.tokenizer
    text = options.text if options.text_file is None else _read_text(options)
    if options.ids:
        return _decode(tokenizer, text, options)
    trace = tokenizer.trace(text, options.pair, options.special_tokens)
    warn_of_mismatch(folder, text, options.pair, options.special_tokens)
    if options.json:
        print(json.dumps(trace.to_dict(explain=options.explain) | _about(tokenizer)))
    elif options.html:
        from tokenloupe.render.html_export import as_html  # late, for it imports pandas

        terminal.print_html(as_html(trace, short_name(options.file), output.heading(tokenizer)))
    else:
        output.print_trace(tokenizer, trace, explain=options.explain)
    return int(trace.decoded is None)


def _decode(tokenizer: Tokenizer, text: str, options: Namespace) -> int:
    rows = dict(enumerate(read_id_rows(text), 1))
    total = len(rows)
    if options.row is not None:
        if options.row not in rows:
            raise TokenizerError(f"There is no row {options.row}: the IDs have {total:,}.")
        rows = {options.row: rows[options.row]}
    skip = not options.special_tokens
    traces = {number: tokenizer.trace_decode(row.ids, skip) for number, row in rows.items()}
    if options.json:
        results = [
            trace.to_dict() | {"row": number, "ignored_labels": rows[number].ignored_labels}
            for number, trace in traces.items()
        ]
        print(json.dumps({"version": JSON_VERSION, "rows": results} | _about(tokenizer)))
    elif options.html:
        from tokenloupe.render.html_export import as_html  # late, for it imports pandas

        if len(rows) > 1:
            raise TokenizerError(f"A page shows one row, and there are {total:,}. Add --row N.")
        [(number, trace)] = traces.items()
        about = [output.heading(tokenizer), *output.row_remarks(rows[number], number, total)]
        terminal.print_html(as_html(trace, short_name(options.file), ". ".join(about)))
    else:
        output.print_heading(tokenizer)
        for number, trace in traces.items():
            output.print_decoding(trace, output.row_remarks(rows[number], number, total))
    return int(any(trace.decoded is None for trace in traces.values()))


def _about(tokenizer: Tokenizer) -> dict[str, object]:
    notes = [{"pointer": note.pointer, "message": note.message} for note in tokenizer.notes]
    return {"notes": notes, "loaded_by": loaded_by_dict(tokenizer)}


def _read_text(options: Namespace) -> str:
    if options.text_file == "-":
        if sys.stdin is None:
            raise TokenizerError("Standard input is closed.")
        data = sys.stdin.buffer.read(TEXT_FILE.size + 1)
        TEXT_FILE.check(len(data))
    else:
        data = read_file(options.text_file, TEXT_FILE)
    text, how_read = decode_file(data, options.encoding)
    if how_read:
        terminal.warn(f"{options.text_file}: {how_read} --encoding NAME reads it as another.")
    return text
