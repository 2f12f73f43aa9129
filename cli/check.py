"""`tokenloupe check`: the findings, for a terminal or as JSON, with a status that suits CI."""

import json
from argparse import ArgumentTypeError, Namespace
from collections import Counter
from collections.abc import Sequence

from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from tokenloupe.cli.fix_output import FixOutput
from tokenloupe.cli.open_tokenizer import loaded_by_dict, warn_of_gaps
from tokenloupe.cli.parser import FILE_HELP, Parser
from tokenloupe.cli.terminal import console, warn, with_progress
from tokenloupe.engine import Finding, ModelFolder, gc_pause
from tokenloupe.engine.diagnosis import CODES, SEVERITIES, all_findings, apply_fixes
from tokenloupe.engine.folder import TOKENIZER_NAME, default_python
from tokenloupe.engine.schema import did_you_mean
from tokenloupe.engine.text import printable, quoted
from tokenloupe.engine.tokenizer import check_texts
from tokenloupe.engine.wording import count

JSON_VERSION = 1
MAX_POINTERS = 3
STYLES = {"error": "bold red", "warning": "bold yellow", "note": "bold"}


def run(words: Sequence[str]) -> int:
    options = _parser().read(words)
    with default_python(options.python):
        return _check(options)


def _check(options: Namespace) -> int:
    check_texts(options.text, None)
    output = FixOutput(options.file, options.fix) if options.fix else None
    folder = ModelFolder.open(options.file)
    warn_of_gaps(folder)
    with gc_pause.paused():
        findings = with_progress(all_findings(folder, options.text))
    findings = [each for each in findings if each.code not in options.ignore]
    report = {
        "version": JSON_VERSION,
        "findings": [each.to_dict() for each in findings],
        "files": {"read": folder.file_names, "unreadable": folder.unreadable},
        "loaded_by": loaded_by_dict(folder.loaded),
    }
    if not options.json:
        _print_files(console(), folder)
        print_findings(console(), findings)
    if output:
        report["fixed"] = _fix(folder, output, options)
    if options.json:
        print(json.dumps(report))
    failing = ("error", "warning") if options.strict else ("error",)
    return int(any(each.severity in failing for each in findings))


def _parser() -> Parser:
    parser = Parser(
        "tokenloupe check",
        description="Says what is wrong with a tokenizer.",
        epilog="Exit status: 0 fine, 1 an error was found, 2 bad usage or no file to read.",
    )
    parser.add_argument("file", metavar="FILE", help=FILE_HELP)
    parser.add_argument("--text", metavar="T", default="", help="also explain what happens to T")
    parser.add_argument("--json", action="store_true", help="print JSON")
    parser.add_argument("--strict", action="store_true", help="exit with 1 on a warning too")
    parser.add_argument(
        "--ignore", metavar="CODE", type=_codes, action="extend", default=[], help="leave it out"
    )
    parser.add_argument("--fix", metavar="OUT", help="write a fixed copy: a file, or a folder")
    parser.add_python()
    return parser


def _codes(text: str) -> list[str]:
    codes = [each.strip() for each in text.split(",")]
    for code in codes:
        if code not in CODES:
            raise ArgumentTypeError(f"{quoted(code)} is not a code.{did_you_mean(code, CODES)}")
    return codes


def _fix(folder: ModelFolder, output: FixOutput, options: Namespace) -> dict[str, object] | None:
    name = quoted(options.fix, 200)
    if folder.document is None:
        warn(f"{name} was not written: there is no JSON to fix.")
        return None
    fixed, applied, left = with_progress(apply_fixes(folder, options.text, options.ignore))
    written = output.write(folder, fixed)
    if not options.json:
        out = console()
        out.print(
            f"\nWrote {name}, with {count(len(applied), 'fix', 'fixes')}.",
            style="bold",
        )
        for each in applied:
            out.print(_indented(Text(f"{each.code}: {_fix_text(each)}")))
        out.print(f"That {'folder' if output.is_folder else 'file'} has {_summary(left)}.")
    return {
        "applied": [f.to_dict() for f in applied],
        "findings": [f.to_dict() for f in left],
        "files": written,
    }


def _print_files(out: Console, folder: ModelFolder) -> None:
    lines = [f"Read: {', '.join(folder.file_names)}"]
    if folder.unreadable:
        lines.append(f"Could not be read: {', '.join(folder.unreadable)}")
    if folder.loaded and folder.loaded.loaded_by:
        lines.append(f"Loaded by {folder.loaded.loaded_by}")
    out.print("\n".join(map(printable, lines)), style="dim", end="\n\n")


def print_findings(out: Console, findings: Sequence[Finding]) -> None:
    for each in findings:
        places = [printable(p) or "the whole file" for p in each.pointers[:MAX_POINTERS]]
        more = f" and {each.count - MAX_POINTERS:,} more" if each.count > MAX_POINTERS else ""
        heading = Text.assemble((each.severity, STYLES[each.severity]), f" {each.code} ")
        file = "" if each.file == TOKENIZER_NAME else f"in {printable(each.file)} "
        place = f"line {each.line} of the template" if each.line else ", ".join(places) + more
        out.print(heading.append(f"{file}at {place}", "dim"))
        out.print(_indented(Text(printable(each.message))))
        if each.example:
            out.print(_indented(Text.assemble(("Try: ", "dim"), quoted(each.example, 60))))
        if each.fix:
            out.print(_indented(Text.assemble(("Fix: ", "dim"), _fix_text(each))))
        out.print()
    summary = _summary(findings)
    out.print(f"{summary[0].upper()}{summary[1:]}.", style="bold")


def _indented(text: Text) -> Padding:
    return Padding(text, (0, 0, 0, 2), expand=False)


def _fix_text(finding: Finding) -> str:
    warning = " This changes IDs, and a trained model expects the old ones."
    return printable(finding.fix or "") + (warning if finding.changes_ids else "")


def _summary(findings: Sequence[Finding]) -> str:
    counts = Counter(each.severity for each in findings)
    return (
        ", ".join(count(counts[each], each) for each in SEVERITIES) if findings else "no findings"
    )
