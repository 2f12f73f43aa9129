"""Runs the checks of a chat template: on one conversation, or on built-in ones of many shapes."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tokenloupe.engine.chat import SHAPES, Chat, ChatFormat, Shape, TemplateError, choose_template
from tokenloupe.engine.diagnosis.chat_context import ChatContext, Found, in_template
from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import SEVERITIES, Finding, Severity
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.diagnosis.rules import chat_text, chat_tokens
from tokenloupe.engine.diagnosis.rules.folder_ids import MARKER, template_markers
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import ChatTemplate, ModelFolder
from tokenloupe.engine.wording import and_more

FAILS = Code("chat-template-fails", "error", "The chat template fails on a conversation.")

_MOST_SEVERE: dict[str, Severity] = {"ordinary": "error", "common": "warning", "rare": "note"}


def chat_findings(chat: Chat) -> list[Finding]:
    """Returns the findings for one conversation, errors first."""
    found: list[Found] = []
    try:
        found.extend(_run_checks(chat))
    except TemplateError as error:
        found.append(Found(None, failure_finding(chat.format.template, error)))
    return [findings[0] for findings in _by_cause(found)]


def failure_finding(template: ChatTemplate, error: TemplateError) -> Finding:
    return in_template(FAILS, template, error.line, str(error))


@check(95, rerun_for=("/added_tokens", "/chat_template", "/eos_token", "/eos_token_id"))
def chat_templates(context: Context) -> Findings:
    # Running the template shows which markers end a turn. Reading it covers every branch.
    found = template_findings(context.folder)
    yield from (each for each in found if each.code != MARKER.name or each.severity == "error")
    ends = {each.example for each in found if (each.code, each.severity) == (MARKER.name, "error")}
    yield from (each for each in template_markers(context) if each.example not in ends)


def template_findings(folder: ModelFolder, template: str | None = None) -> list[Finding]:
    """Returns one finding for each cause, from running the built-in conversations."""
    found: list[Found] = []
    formats: dict[ChatTemplate, ChatFormat | None] = {}
    for shape in SHAPES:
        has_tools = shape.conversation.tools is not None
        try:
            chosen = choose_template(folder, template, has_tools)
        except TokenizerError:
            continue
        try:
            if chosen not in formats:
                formats[chosen] = ChatFormat.of(folder, template, has_tools=has_tools)
            if format := formats[chosen]:
                chat = Chat.of(format, shape.conversation)
                found += [_on_shape(each, shape, format) for each in _run_checks(chat)]
        except TemplateError as error:
            found.append(_failure_on_shape(chosen, error, shape))
            if error.kind in ("syntax", "limit"):
                formats[chosen] = None
        except TokenizerError:
            continue  # the tokenizer cannot encode the text, which another check reports
    return [_merged(findings) for findings in _by_cause(found)]


def _run_checks(chat: Chat) -> Iterator[Found]:
    context = ChatContext(chat)
    for run in (*chat_tokens.CHECKS, *chat_text.CHECKS):
        yield from run(context)


def _on_shape(found: Found, shape: Shape, format: ChatFormat) -> Found:
    finding, limit = found.finding, _MOST_SEVERE[shape.use]
    if finding.code == chat_text.DROPPED.name and not _is_meant_to_work(shape, format.template):
        limit = "note"
    severity = max(finding.severity, limit, key=SEVERITIES.index)
    seen = "" if shape.use == "ordinary" else f" Seen on a conversation with {shape.name}."
    return Found(found.cause, replace(finding, severity=severity, message=finding.message + seen))


def _failure_on_shape(template: ChatTemplate, error: TemplateError, shape: Shape) -> Found:
    finding = failure_finding(template, error)
    if error.kind == "syntax":
        return Found(error.line, finding)
    severity = _MOST_SEVERE[shape.use]
    if shape.use == "common" and (
        error.kind == "refusal" or not _is_meant_to_work(shape, template)
    ):
        severity = "note"
    message = f"{finding.message} Seen on a conversation with {shape.name}."
    return Found((template.name, error.line), replace(finding, severity=severity, message=message))


def _is_meant_to_work(shape: Shape, template: ChatTemplate) -> bool:
    """A template that never mentions tool calls is for a model without them."""
    return shape.conversation.tools is None or "tool_calls" in template.source


def _by_cause(found: Iterable[Found]) -> list[list[Finding]]:
    """Groups the findings of one cause. The most severe come first, in a group and among them."""
    groups: dict[tuple[str, object], list[Finding]] = {}
    for cause, finding in sorted(found, key=lambda each: SEVERITIES.index(each.finding.severity)):
        groups.setdefault((finding.code, cause), []).append(finding)
    return list(groups.values())


def _merged(findings: list[Finding]) -> Finding:
    first = findings[0]
    more = and_more(findings, "conversation") if first.code == FAILS.name else ""
    return replace(first, message=first.message + more)
