"""Divides a rendered conversation into turns, and finds the text that the assistant writes."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from tokenloupe.engine.chat.conversation import Conversation
from tokenloupe.engine.chat.process import TemplateError
from tokenloupe.engine.chat.rendering import Rendering
from tokenloupe.engine.text.alignment import Span

PREAMBLE, GENERATION_PROMPT = "preamble", "generation prompt"
ASSISTANT_ROLES = ("assistant", "model")

_PART_OF_A_MARKER = re.compile(r"<[^<>]*$")

PROBE = Conversation(
    [
        {"role": "user", "content": "Name a colour."},
        {"role": "assistant", "content": "Blue."},
        {"role": "user", "content": "And another?"},
        {"role": "assistant", "content": "Green."},
    ]
)


class Stretch(NamedTuple):
    """Consecutive characters of one turn. `own` runs from the message's first text to its last."""

    message: int | None
    role: str
    start: int
    end: int
    own: Span | None = None


class Headers(NamedTuple):
    """What a template writes before a message's text, found by rendering a short conversation."""

    prompt: str = ""  # the generation prompt
    assistant: str = ""
    user: str = ""
    closers: tuple[str, ...] = ()  # and what it writes after, in a user's turn and a reply

    @classmethod
    def probe(cls, render: Callable[[Conversation], Rendering]) -> Headers:
        prompt, headers, closers = "", {}, []
        try:
            prompted, plain = render(PROBE.up_to(1, True)), render(PROBE.up_to(1)).text
            shared = shared_length(prompted.text, plain)
            if shared < min(len(plain), len(prompted.text)):  # as in <|endoftext|>, <|assistant|>
                shared = prompted.source_at(shared).start
            prompt, whole = prompted.text[shared:], render(PROBE)
            for each in find_turns(whole, PROBE, cls()):
                if each.own:
                    headers[each.message] = whole.text[each.start : each.own[0]]
                    closers += whole.text[each.own[1] : each.end].split()[-1:] or [""]
        except TemplateError as error:
            if error.kind == "limit":
                raise
        return cls(prompt, headers.get(1, ""), headers.get(2, ""), tuple(closers[:2]))


def shared_length(first: Sequence[object], second: Sequence[object]) -> int:
    """Returns the length of the longest common prefix."""
    pairs = enumerate(zip(first, second, strict=False))
    return next((at for at, (a, b) in pairs if a != b), min(len(first), len(second)))


def find_turns(rendering: Rendering, conversation: Conversation, headers: Headers) -> list[Stretch]:
    """A message has several stretches if the template writes another one inside it."""
    text, sources = rendering.text, rendering.sources
    # What comes before the template's loop belongs to the first message written there, if any.
    first = next((s for s in sources if s.message is not None or s.turn is not None), None)
    owner, owners = first.message if first and first.turn is None else None, []
    for source in sources:
        owner = next(each for each in (source.message, source.turn, owner, -1) if each is not None)
        owners.append(owner)
    turns = []
    for index, pairs in groupby(zip(owners, sources, strict=True), key=lambda pair: pair[0]):
        run = [source for _, source in pairs]
        own = [source for source in run if source.message is not None]
        role = PREAMBLE if index < 0 else conversation.messages[index]["role"]
        span = (own[0].start, own[-1].end) if own else None
        turns.append(Stretch(None if index < 0 else index, role, run[0].start, run[-1].end, span))
    if turns and turns[0].role == "user" and turns[0].own and headers.user.strip():
        start = turns[0].own[0] - len(headers.user)  # a default system prompt may come before it
        if start > 0 and text.startswith(headers.user, start):
            turns[:1] = [Stretch(None, PREAMBLE, 0, start), turns[0]._replace(start=start)]
    if conversation.add_generation_prompt and headers.prompt and text.endswith(headers.prompt):
        start, last = len(text) - len(headers.prompt), turns[-1]
        if start > (last.own[1] - 1 if last.own else last.start):
            turns[-1:] = [
                last._replace(end=start),
                Stretch(None, GENERATION_PROMPT, start, len(text)),
            ]
    return turns


def assistant_spans(
    text: str, turns: Sequence[Stretch], headers: Headers, stop_tokens: Sequence[str]
) -> Iterator[tuple[Stretch, Span]]:
    """Yields each assistant turn, with its span from after the header through its last token."""
    stops = [*stop_tokens, *filter(None, headers.closers[1:2])]
    with_text = {turn.message for turn in turns if turn.own}
    for turn, following in zip(turns, [*turns[1:], None], strict=False):
        if turn.role in ASSISTANT_ROLES and (turn.own or turn.message not in with_text):
            start = _after_header(text, turn, headers)
            limit = following.own[0] if following and following.own else len(text)
            yield turn, (start, _after_stop(text, turn, start, limit, stops))


def _after_header(text: str, turn: Stretch, headers: Headers) -> int:
    opening = text[turn.start : turn.own[0] if turn.own else turn.end]
    prompt, usual = headers.prompt.lstrip(), headers.assistant.lstrip()
    # A generation prompt may go on to open a reasoning block that earlier turns lack.
    shared = _PART_OF_A_MARKER.sub("", prompt[: shared_length(prompt, usual)])
    for header in (prompt, "" if usual[len(shared) :][:1].isalpha() else shared, usual):
        if header and (at := opening.find(header)) >= 0:
            return turn.start + at + len(header)
    return turn.end - len(text[turn.start : turn.end].lstrip()) if not turn.own else turn.start


def _after_stop(text: str, turn: Stretch, start: int, limit: int, stops: Sequence[str]) -> int:
    """Some templates leave the stop token to the next turn, whose header it is."""
    last = turn.own[1] if turn.own else start
    places = [(text.find(stop, last, min(limit, turn.end + len(stop))), stop) for stop in stops]
    if found := [(at, at + len(stop)) for at, stop in places if at >= 0]:
        return min(found)[1]
    return last + len(text[last : turn.end].rstrip())
