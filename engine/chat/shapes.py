"""Built-in conversations of many shapes, on which templates are checked and compared."""

import json
from typing import Any, Literal, NamedTuple

from tokenloupe.engine.chat.conversation import Conversation, Message


class Shape(NamedTuple):
    name: str  # completes "a conversation with ..."
    conversation: Conversation
    use: Literal["ordinary", "common", "rare"]


def _says(role: str, content: Any, **more: Any) -> Message:
    return {"role": role, "content": content, **more}


def _calls(content: str | None, *arguments: Any, **more: Any) -> Message:
    calls = [
        {
            "id": f"call0000{at}",
            "type": "function",
            "function": {"name": "get_weather", "arguments": each},
        }
        for at, each in enumerate(arguments)
    ]
    return _says("assistant", content, tool_calls=calls, **more)


def _result(content: str, at: int = 0) -> Message:
    return _says("tool", content, name="get_weather", tool_call_id=f"call0000{at}")


def _parts(text: str) -> list[dict[str, str]]:
    return [{"type": "text", "text": text}]


_PARAMETERS = {"city": {"type": "string", "description": "The name of the city."}}
_FUNCTION = {
    "name": "get_weather",
    "description": "Looks up the weather.",
    "parameters": {"type": "object", "properties": _PARAMETERS, "required": ["city"]},
}
_TOOLS = [{"type": "function", "function": _FUNCTION}]
_SYSTEM = _says("system", "Answer in few words.")
_ASK, _ANSWER = _says("user", "Is it warm in Lima?"), _says("assistant", "Yes, fairly.")
_AGAIN, _LAST = _says("user", "And in Oslo?"), _says("assistant", "Not today.")
_LIMA, _OSLO = {"city": "Lima"}, {"city": "Oslo"}
_CALL, _WARM, _COLD = _calls("", _LIMA), _result("24 degrees"), _result("3 degrees", 1)
_THINKS = {"reasoning_content": "Lima is near the equator."}


def _shape(use: Any, name: str, *messages: Message) -> Shape:
    has_calls = any("tool_calls" in message for message in messages)
    return Shape(name, Conversation(list(messages), _TOOLS if has_calls else None), use)


SHAPES = [
    Shape("one question", Conversation([_ASK], add_generation_prompt=True), "ordinary"),
    _shape("ordinary", "one question and its answer", _ASK, _ANSWER),
    _shape("ordinary", "two questions and their answers", _ASK, _ANSWER, _AGAIN, _LAST),
    _shape("common", "a system message", _SYSTEM, _ASK, _ANSWER, _AGAIN, _LAST),
    Shape("a system message and one question", Conversation([_SYSTEM, _ASK], None, True), "common"),
    _shape("common", "a tool call", _ASK, _CALL, _WARM, _ANSWER),
    _shape("common", "tools and a system message", _SYSTEM, _ASK, _CALL, _WARM, _ANSWER, _AGAIN),
    _shape("common", "null content beside a tool call", _ASK, _calls(None, _LIMA), _WARM, _ANSWER),
    _shape(
        "common", "text beside a tool call", _ASK, _calls("I will look.", _LIMA), _WARM, _ANSWER
    ),
    _shape("common", "parallel tool calls", _ASK, _calls("", _LIMA, _OSLO), _WARM, _COLD, _ANSWER),
    _shape("common", "two rounds of tool calls", _ASK, _CALL, _WARM, _CALL, _result("25"), _ANSWER),
    _shape("common", "a user turn straight after a tool result", _ASK, _CALL, _WARM, _AGAIN, _LAST),
    _shape("rare", "reasoning", _ASK, _ANSWER | _THINKS, _AGAIN, _LAST | _THINKS),
    _shape("rare", "reasoning before a tool call", _ASK, _CALL | _THINKS, _WARM, _ANSWER, _AGAIN),
    _shape(
        "rare",
        "reasoning in think tags",
        *(_ASK, _says("assistant", "<think>\nIt is summer.\n</think>\n\nYes."), _AGAIN, _LAST),
    ),
    _shape("rare", "arguments as a JSON string", _ASK, _calls("", json.dumps(_LIMA)), _WARM),
    _shape("rare", "a tool call without arguments", _ASK, _calls("", {}), _WARM, _ANSWER),
    _shape(
        "rare",
        "null, boolean and nested arguments",
        *(_ASK, _calls("", {"city": None, "now": True, "at": {"día": [1.5]}}), _WARM, _ANSWER),
    ),
    _shape("rare", "an empty tool result", _ASK, _CALL, _result(""), _ANSWER),
    _shape("rare", "content as a list of parts", _says("user", _parts("Is it warm?")), _ANSWER),
    _shape(
        "rare",
        "every message as a list of parts",
        *(m | {"content": _parts(m["content"])} for m in (_SYSTEM, _ASK, _ANSWER)),
    ),
    _shape("rare", "a tool result with no name or ID", _ASK, _CALL, _says("tool", "24"), _ANSWER),
    Shape("tools that are not called", Conversation([_ASK, _ANSWER], _TOOLS), "common"),
    Shape(
        "content that stays None, as in transformers 4",
        Conversation([_ASK, _calls(None, _LIMA), _WARM, _ANSWER], _TOOLS, keeps_nulls=True),
        "rare",
    ),
    _shape("rare", "an empty answer", _ASK, _says("assistant", ""), _AGAIN, _LAST),
    _shape("rare", "spaces round the text", _says("user", " Hi \n"), _says("assistant", "\nHo ")),
    _shape("rare", "two user turns in a row", _ASK, _AGAIN, _LAST),
    _shape("rare", "two assistant turns in a row", _ASK, _ANSWER, _LAST),
    _shape("rare", "a system message midway", _ASK, _ANSWER, _SYSTEM, _AGAIN, _LAST),
    _shape("rare", "two system messages", _SYSTEM, _says("system", "Use Celsius."), _ASK, _ANSWER),
]
