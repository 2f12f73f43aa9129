"""A conversation as a passage of tokens by turn, with each character's source and the mask."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rapidfuzz.distance import Indel

from tokenloupe.engine import Finding, TokenizerError
from tokenloupe.engine.chat import Chat, TemplateError, shared_length
from tokenloupe.engine.text import printable, quoted
from tokenloupe.engine.wording import count
from tokenloupe.render.blocks import Block
from tokenloupe.render.html_export import html_page
from tokenloupe.render.pipeline.passage import passage_of_text
from tokenloupe.render.pipeline.result import figure

MAX_ALIGNED_TOKENS = 20_000  # past this, all between the first and last difference is marked

_MASK_NOTES = {
    False: "The mask is that of the template's {% generation %} marks.",
    True: "The mask is inferred. The template has no {% generation %} marks, so the mask of "
    "transformers is all zeros.",
}


class Side(NamedTuple):
    name: str
    template: str
    result: Chat | TokenizerError

    @property
    def error_line(self) -> int:
        return self.result.line if isinstance(self.result, TemplateError) else 0


def chat_view(sides: Sequence[Side]) -> dict[str, Any]:
    views = [_side_view(side) for side in sides]
    chats = [side.result for side in sides if isinstance(side.result, Chat)]
    if len(chats) < 2:
        return {"sides": views, "notices": []}
    for view, tokens in zip(views, _differing_tokens(*chats), strict=True):
        view["passage"]["differs"] = tokens
    return {"sides": views, "notices": [], "comparison": _comparison(*chats)}


def conversation_block(side: Side) -> Block:
    """Builds a block of browser/chat_blocks.js. The side's result has to be a `Chat`."""
    return {"kind": "conversation", "side": _side_view(side)}


def findings_view(sides: Sequence[Side]) -> list[dict[str, Any]]:
    return [
        _finding(finding, at, "AB"[at] if len(sides) > 1 else "")
        for at, side in enumerate(sides)
        if isinstance(side.result, Chat)
        for finding in side.result.findings
    ]


def as_html(sides: Sequence[Side]) -> str:
    """Returns a page that works offline."""
    data = {"chat": chat_view(sides), "findings": findings_view(sides)}
    return html_page("chat_export", data, " and ".join(side.name for side in sides))


def _finding(finding: Finding, side: int, letter: str) -> dict[str, Any]:
    return finding.to_dict() | {"side": side, "letter": letter}


def _side_view(side: Side) -> dict[str, Any]:
    view = {"name": "", "title": printable(side.name), "template": side.template}
    if not isinstance(chat := side.result, Chat):
        failure = {"message": str(chat), "line": side.error_line}
        return view | {"figures": [], "passage": None, "failure": failure}
    figures = [
        figure(len(chat.encoding), "token"),
        (f"{sum(chat.assistant_mask):,}", "with loss", "loss"),
    ]
    return view | {
        "figures": figures,
        "passage": _passage(chat),
        "mask": _MASK_NOTES[chat.mask_is_inferred],
    }


def _passage(chat: Chat) -> dict[str, Any]:
    trace = chat.format.tokenizer.trace(chat.text, add_special_tokens=False)
    turns = [
        {
            "label": printable(turn.role[:20]),
            "count": count(turn.tokens[1] - turn.tokens[0], "token"),
            "message": turn.message,
            "first": turn.tokens[0],
        }
        for turn in chat.turns
        if turn.tokens[0] < turn.tokens[1]
    ]
    sources = [
        (each.start, each.end, each.line, each.path if each.is_input else None)
        for each in chat.rendering.sources
    ]
    more = {"turns": turns, "sources": sources, "mask": chat.assistant_mask, "differs": []}
    return passage_of_text(trace, chat.encoding) | more


def _differing_tokens(a: Chat, b: Chat) -> tuple[list[int], list[int]]:
    """Returns the indexes of each side's tokens that the other lacks, or masks differently."""
    first, second = (
        [
            (chat.text[start:end], masked)
            for (start, end), masked in zip(chat.encoding.spans, chat.assistant_mask, strict=True)
        ]
        for chat in (a, b)
    )
    if max(len(first), len(second)) > MAX_ALIGNED_TOKENS:
        head = shared_length(first, second)
        tail = shared_length(first[head:][::-1], second[head:][::-1])
        return [*range(head, len(first) - tail)], [*range(head, len(second) - tail)]
    edits = Indel.editops(first, second)
    return (
        [each.src_pos for each in edits if each.tag == "delete"],
        [each.dest_pos for each in edits if each.tag == "insert"],
    )


def _comparison(a: Chat, b: Chat) -> str:
    if a.text != b.text:
        at = shared_length(a.text, b.text)
        at = max(a.rendering.source_at(at).start, at - 12)
        first, second = (quoted(chat.text[at:], 30) for chat in (a, b))
        return f"The texts differ: A has {first} where B has {second}."
    if a.encoding.ids != b.encoding.ids:
        return "The text is the same, but the IDs differ."
    if a.assistant_mask != b.assistant_mask:
        return "The text and IDs are the same, but the masks differ."
    return "The text, IDs and mask are the same."
