"""Finds what a chat template drops from a conversation, adds to it, or changes."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

from tokenloupe.engine.chat import (
    ASSISTANT_ROLES,
    REASONING_FIELDS,
    Chat,
    TemplateError,
    shared_length,
)
from tokenloupe.engine.diagnosis.chat_context import MARKER, ChatContext, Found
from tokenloupe.engine.diagnosis.registry import Code
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import count

DROPPED = Code(
    "chat-content-dropped", "warning", "Part of a conversation never reaches the prompt."
)
REORDERED = Code("chat-content-reordered", "note", "Messages reach the prompt in another order.")
ADDED = Code("chat-text-added", "note", "The template adds a system prompt or today's date.")
PYTHON = Code("chat-python-value", "warning", "A value is written as Python, or as JSON twice.")
NOT_CLOSED = Code("chat-turn-not-closed", "warning", "The template leaves a turn or a tag open.")
REWRITES = Code("chat-history-rewritten", "note", "A later turn changes the text of earlier ones.")
NOT_PREFIX = Code(
    "chat-prompt-not-prefix", "note", "The generation prompt does not start the training text."
)
ROLE = Code("chat-role-unknown", "warning", "A message has a role that the template never names.")

_USUAL_ROLES = ("system", "developer", "user", "assistant", "tool")
_SENTENCE = re.compile(r"[^\W\d_]+(?:[ ,:']+[^\W\d_]+){2,}[^\0\n]*")


def unknown_roles(context: ChatContext) -> Iterator[Found]:
    source = context.format.template.source
    for number, each in enumerate(context.messages, 1):
        role = each["role"]
        if role not in _USUAL_ROLES and not any(q + role + q in source for q in "'\""):
            message = (
                f"Message {number} has the role {quoted(role)}, which the template never names. "
                "The usual ones are system, user, assistant and tool."
            )
            yield context.found(ROLE, None, message)


def dropped_content(context: ChatContext) -> Iterator[Found]:
    written = {each.path[:at] for each in context.chat.rendering.sources for at in (1, 3)}

    def is_dropped(value: Any, *paths: tuple[str | int, ...]) -> bool:
        texts = [text.strip() for text in _texts(value) if text.strip()]
        is_traced = not written.isdisjoint(paths)
        return bool(texts) and not is_traced and not any(t in context.template_text for t in texts)

    conversation = context.chat.conversation
    inputs = {"tools": conversation.tools, "documents": conversation.variables.get("documents")}
    for name, value in inputs.items():
        if is_dropped(value, (name,)):
            message = f"The {name} never reach the prompt: the template does not write them."
            yield context.found(DROPPED, None, message, "tools" if name == "tools" else name)
    starts = {turn.message: turn.start for turn in context.chat.stretches}
    for at, each in enumerate(context.messages):
        role, start = each["role"], starts.get(at)
        parts = {
            f"text of the {role} message": (["content"], each.get("content")),
            "tool call": (["tool_calls"], each.get("tool_calls")),
            "reasoning": (REASONING_FIELDS, [each.get(name) for name in REASONING_FIELDS]),
        }
        for part, (fields, value) in parts.items():
            if is_dropped(value, *(("messages", at, field) for field in fields)):
                message = f"The {part} never reaches the prompt (message {at + 1})."
                cause = "tools" if part == "tool call" or role == "tool" else part
                yield context.found(
                    DROPPED, start, message, cause, "note" if part == "reasoning" else None
                )


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _texts(item)
    elif isinstance(value, dict):
        yield from _texts([value.get(key) for key in ("text", "function", "name")])


def reordered_content(context: ChatContext) -> Iterator[Found]:
    turns = [turn for turn in context.chat.stretches if turn.own]
    for first, second in pairwise(turns):
        if second.own and (second.message or 0) < (first.message or 0):
            early, late = (second.message or 0) + 1, (first.message or 0) + 1
            message = f"Text of message {early} ({second.role}) is written after message {late}."
            yield context.found(REORDERED, second.own[0], message)


def added_text(context: ChatContext) -> Iterator[Found]:
    for source in context.chat.rendering.sources:
        if source.kind == "date":
            message = (
                f"The template writes the date, {quoted(context.text[source.start : source.end])}, "
                "so the same conversation gets other tokens on another day."
            )
            yield context.found(ADDED, source.start, message, "date")
    if context.chat.conversation.tools or "documents" in context.chat.conversation.variables:
        return  # the instructions for them are expected
    end = next((turn.start for turn, _ in context.chat.replies), len(context.text))
    opening = MARKER.sub(lambda match: "\0" * len(match[0]), context.template_text[:end])
    if sentence := _SENTENCE.search(opening):
        message = f"The template adds text that no message holds: {quoted(sentence[0], 70)}."
        yield context.found(ADDED, sentence.start(), message, "prompt")


def python_values(context: ChatContext) -> Iterator[Found]:
    for source in context.chat.rendering.sources:
        if source.kind == "python":
            text = context.text[source.start : source.end]
            message = (
                f"The prompt holds {quoted(text)}, which is Python's form of a value, not JSON."
            )
            is_content = source.path[2:3] == ("content",) or source.path[:1] == ("tools",)
            yield context.found(PYTHON, source.start, message, None, None if is_content else "note")
        elif source.path[-1:] == ("arguments",) and context.text.startswith('"{', source.start):
            text = context.text[source.start : source.end]
            message = (
                f"A tool call's arguments are encoded as JSON twice: {quoted(text)}. "
                "Pass them as an object, not as a string."
            )
            yield context.found(PYTHON, source.start, message, "arguments")


def unclosed_turns(context: ChatContext) -> Iterator[Found]:
    """Finds a header that lacks the marker which precedes that header in a plain conversation."""
    headers = context.chat.headers
    opener = MARKER.search(headers.user)
    if not opener or opener[0] not in headers.assistant:
        return
    closers = (*filter(None, headers.closers), *context.format.stop_tokens)
    if not headers.closers or not all(headers.closers) or opener[0] in closers:
        return
    for marker in [each for each in context.markers() if each[0] == opener[0]][1:]:
        before = context.text[max(marker.start() - 100, 0) : marker.start()].rstrip()
        last = context.markers(max(marker.start() - 100, 0), marker.start())[-1:]
        turn = context.source_at(marker.start() - 1).turn
        ends_a_call = turn is not None and "tool_calls" in context.messages[turn] and last
        is_next_a_result = context.source_at(marker.start()).turn == (turn or 0) + 1
        if not before.endswith(closers) and not (
            ends_a_call and is_next_a_result and before.endswith(last[0][0])
        ):
            message = (
                f"A turn is never closed: {quoted(opener[0])} starts the next one straight after "
                f"{quoted(before[-20:])}, with no {quoted(closers[0])}."
            )
            yield context.found(NOT_CLOSED, marker.start() - 1, message)


def unclosed_tags(context: ChatContext) -> Iterator[Found]:
    source = context.format.template.source
    for _, (start, end) in context.finished_replies():
        for marker in context.markers(start, end):
            closing = marker[0].replace("<", "</", 1)
            is_pair = closing != marker[0] and closing in source
            if is_pair and closing not in context.text[marker.end() :]:
                message = f"{quoted(marker[0])} is never closed with {quoted(closing)}."
                yield context.found(NOT_CLOSED, marker.start(), message, marker[0])


def rewritten_history(context: ChatContext) -> Iterator[Found]:
    """Compares the conversation with itself as it stood after the assistant's earlier turns."""
    chat, roles = context.chat, [each["role"] for each in context.messages]
    ends = [at for at, role in enumerate(roles[:-1], 1) if role in ASSISTANT_ROLES]
    before_user = [at for at in ends if roles[at] == "user"]
    for length in dict.fromkeys([*before_user[-1:], *ends[-1:]]):
        if (earlier := _up_to(chat, length)) is None or not earlier.replies:
            continue
        end = earlier.replies[-1][1][1]
        if not chat.text.startswith(earlier.text[:end]):
            at = shared_length(earlier.text, chat.text)
            cached = earlier.encoding.ids[: earlier.token_from(end)]
            lost = len(cached) - shared_length(cached, chat.encoding.ids)
            message = (
                f"A later turn rewrites message {_message_at(earlier, at)}, which costs "
                f"{count(lost, 'cached token')} of {len(cached):,}: {_change(earlier, chat, at)}."
            )
            yield ChatContext(earlier).found(REWRITES, at, message)


def prompt_not_prefix(context: ChatContext) -> Iterator[Found]:
    for index, (start, _) in list(context.finished_replies())[-1:]:
        prompt, whole = _up_to(context.chat, index, True), _up_to(context.chat, index + 1)
        if prompt is None or whole is None:
            return
        at, ids = shared_length(prompt.text, whole.text), prompt.encoding.ids
        subject = f"The prompt for message {index + 1} is not a prefix of its training text"
        if at < len(prompt.text):
            message = f"{subject}: {_change(prompt, whole, at)}."
        elif (shared := shared_length(ids, whole.encoding.ids)) < min(
            len(ids), len(whole.encoding)
        ):
            old, new = (quoted(each.encoding.tokens[shared]) for each in (prompt, whole))
            message = f"{subject}, as tokens: {old} becomes {new}."
        elif (
            not context.chat.headers.prompt
            and re.search(r"\w", whole.text[at:start])
            and "add_generation_prompt" not in context.format.template.source
        ):
            message = (
                "The template ignores add_generation_prompt, so a prompt lacks the header "
                f"{quoted(whole.text[at:start])} that the training text has."
            )
            yield context.found(NOT_PREFIX, at, message)
            return
        else:
            return
        yield ChatContext(prompt).found(NOT_PREFIX, at, message)


def _up_to(chat: Chat, length: int, add_generation_prompt: bool = False) -> Chat | None:
    try:
        return chat.up_to(length, add_generation_prompt) if length else None
    except TemplateError as error:
        if error.kind == "limit":
            raise
        return None


def _message_at(chat: Chat, position: int) -> int:
    later = (turn.message for turn in chat.stretches if turn.end > position)
    return next((index for index in later if index is not None), 0) + 1


def _change(old: Chat, new: Chat, position: int) -> str:
    start = min(position, old.encoding.spans[max(old.token_from(position + 1) - 1, 0)][0])
    return f"{quoted(old.text[start:], 30)} becomes {quoted(new.text[start:], 30)}"


CHECKS = [
    *(
        unknown_roles,
        unclosed_turns,
        unclosed_tags,
        dropped_content,
        reordered_content,
        python_values,
    ),
    *(rewritten_history, prompt_not_prefix, added_text),
]
