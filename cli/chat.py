"""`tokenloupe chat`: a conversation's tokens, mask and findings, for a terminal or as JSON."""

import json
import sys
from argparse import ArgumentTypeError, Namespace
from collections.abc import Sequence
from dataclasses import replace

from rich.padding import Padding
from rich.text import Text

from tokenloupe.cli import terminal
from tokenloupe.cli.check import print_findings
from tokenloupe.cli.open_tokenizer import load
from tokenloupe.cli.parser import FILE_HELP, Parser
from tokenloupe.engine import ModelFolder
from tokenloupe.engine.chat import (
    CONVERSATION_FILE,
    Chat,
    ChatFormat,
    Conversation,
    TemplateError,
    choose_template,
    conversation_at,
    read_rows,
    read_variable,
)
from tokenloupe.engine.diagnosis import failure_finding
from tokenloupe.engine.files import decode_file, read_file
from tokenloupe.engine.folder import default_python, short_name
from tokenloupe.engine.limits import TEXT_FILE
from tokenloupe.engine.text import quoted, readable_text, visible
from tokenloupe.engine.wording import count

JSON_VERSION = 1
EXAMPLE = [
    {"role": "user", "content": "Can the boats go out today?"},
    {"role": "assistant", "content": "Yes, the sea is calm."},
]


def run(words: Sequence[str]) -> int:
    options = _parser().read(words)
    with default_python(options.python):
        return _chat(options)


def _parser() -> Parser:
    parser = Parser(
        "tokenloupe chat",
        description="Prints what a conversation becomes, and which tokens are trained on.",
        epilog="Exit status: 0 fine, 1 the template fails or an error was found, "
        "2 bad usage or unusable input.",
    )
    parser.add_argument("source", metavar="SOURCE", help=FILE_HELP)
    parser.add_argument(
        "conversation",
        metavar="CONVERSATION",
        nargs="?",
        help="JSON or JSON Lines; - is stdin; default: a question and its answer",
    )
    parser.add_argument("--row", metavar="N", type=int, help="one row of the file, from 1")
    parser.add_argument("--template", metavar="FILE", help="or the name of one of the folder's")
    ending = parser.add_mutually_exclusive_group()
    ending.add_argument("--generation-prompt", action="store_true", help="add one")
    ending.add_argument("--continue-final-message", action="store_true", help="leave it open")
    parser.add_argument(
        "--variable",
        metavar="NAME=VALUE",
        type=_variable,
        action="append",
        default=[],
        help="such as enable_thinking=false",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print JSON")
    form.add_argument("--html", action="store_true", help="print a page that works offline")
    parser.add_python()
    return parser


def _variable(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals or not name.isidentifier():
        raise ArgumentTypeError(f"{quoted(text)} is not NAME=VALUE")
    return name, read_variable(value)


def _chat(options: Namespace) -> int:
    conversation, folder = _conversation(options), load(options.source)
    template, has_tools = _template(folder, options.template), conversation.tools is not None
    chosen = choose_template(folder, template, has_tools)
    result: Chat | TemplateError
    try:
        result = Chat.of(ChatFormat.of(folder, template, has_tools=has_tools), conversation)
        report, findings = result.to_dict(), result.findings
    except TemplateError as error:
        result = error.with_hint(conversation.hint)
        report, findings = {"text": None}, [failure_finding(chosen, result)]
    findings = [replace(each, file=each.file or options.template) for each in findings]
    if options.json:
        print(
            json.dumps(
                {"version": JSON_VERSION, **report, "findings": [f.to_dict() for f in findings]}
            )
        )
    elif options.html:
        from tokenloupe.render.chat.view import Side, as_html  # late, for it imports pandas

        terminal.print_html(as_html([Side(short_name(options.source), chosen.source, result)]))
    else:
        if isinstance(result, Chat):
            _print_turns(result)
        print_findings(terminal.console(), findings)
    return int(any(each.severity == "error" for each in findings))


def _conversation(options: Namespace) -> Conversation:
    if options.conversation is None:
        data = json.dumps(EXAMPLE).encode()
    elif options.conversation == "-":
        data = sys.stdin.buffer.read(CONVERSATION_FILE.size + 1) if sys.stdin else b""
        CONVERSATION_FILE.check(len(data))
    else:
        data = read_file(options.conversation, CONVERSATION_FILE)
    text, how_read = decode_file(data)
    if how_read:
        terminal.warn(how_read)
    rows = read_rows(text)
    if len(rows) > 1 and options.row is None:
        terminal.warn(f"This is row 1 of {len(rows):,}. Choose another with --row.")
    given = conversation_at(rows, 1 if options.row is None else options.row)
    ending = options.generation_prompt, options.continue_final_message
    return given.with_options(*ending, dict(options.variable))


def _template(folder: ModelFolder, name: str | None) -> str | None:
    if name is None or name in folder.chat_templates:
        return name
    return decode_file(read_file(name, TEXT_FILE))[0]


def _print_turns(chat: Chat) -> None:
    out, mask, encoding = terminal.console(), chat.assistant_mask, chat.encoding
    is_byte_level = chat.format.tokenizer.pipeline.byte_level
    for turn in chat.turns:
        start, end = turn.tokens
        loss = f", {sum(mask[start:end]):,} with loss" if any(mask[start:end]) else ""
        out.print(
            Text.assemble((visible(turn.role), "bold"), f"  {count(end - start, 'token')}{loss}")
        )
        line = Text()
        for at in range(start, end):
            token = encoding.tokens[at]
            label = visible(
                readable_text(token) if is_byte_level and encoding.kinds[at] != "added" else token
            )
            is_own = chat.rendering.source_at(encoding.spans[at][1] - 1).is_input
            opens = mask[at] and (at == start or not mask[at - 1])
            closes = mask[at] and (at == end - 1 or not mask[at + 1])
            line.append("⟦" if opens else "")
            line.append(label, "green" if mask[at] else "" if is_own else "dim")
            line.append("⟧ " if closes else " ")
        line.rstrip()
        out.print(Padding(line, (0, 0, 1, 2), expand=False))
    how = "inferred" if chat.mask_is_inferred else "from the template's marks"
    out.print(f"{count(len(mask), 'token')}, {sum(mask):,} with loss ⟦{how}⟧.\n", style="bold")
