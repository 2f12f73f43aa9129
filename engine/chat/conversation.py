"""A conversation, and reading one from JSON as the OpenAI and transformers APIs write it."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.files import decode_file
from tokenloupe.engine.limits import MAX_TEXT_CHARACTERS, SizeLimit
from tokenloupe.engine.schema.document import lone_surrogate
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import count, line_and_column

Message = dict[str, Any]

REASONING_FIELDS = ("reasoning_content", "thinking", "reasoning")
SWITCHES = ("add_generation_prompt", "continue_final_message")
CONVERSATION_FILE = SizeLimit(
    20 * 2**20, "The file is too large: Tokenloupe's limit is 20 MB. Use a part of it."
)

_EXAMPLE = '[{"role": "user", "content": "Hi"}]'
_WHITESPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class Conversation:
    messages: list[Message]
    tools: list[dict[str, Any]] | None = None
    add_generation_prompt: bool = False
    continue_final_message: bool | str = False  # or the name of the field to continue
    variables: Mapping[str, Any] = field(default_factory=dict)
    keeps_nulls: bool = False  # as transformers 4 does; 5 drops a message's null fields

    def checked(self) -> Conversation:
        """Returns a copy made of plain JSON values. Raises if it is not a conversation."""
        try:
            text = json.dumps(vars(self), ensure_ascii=False, default=_plain)
        except (TypeError, ValueError, RecursionError) as error:
            raise TokenizerError(f"A conversation must be made of JSON values: {error}.") from None
        if len(text) > MAX_TEXT_CHARACTERS:
            limit = f"{MAX_TEXT_CHARACTERS:,} characters, which is Tokenloupe's limit"
            raise TokenizerError(f"The conversation has more than {limit}.")
        if half := lone_surrogate(text):
            raise TokenizerError(
                f"The conversation holds \\u{ord(half[0]):04x}, half of a surrogate pair. "
                "Remove it, or add its other half."
            )
        copy = Conversation(**json.loads(text))
        if not isinstance(copy.messages, list) or not copy.messages:
            raise TokenizerError(f"Expected a list of one or more messages, such as {_EXAMPLE}.")
        for number, message in enumerate(copy.messages, 1):
            if not isinstance(message, dict) or not isinstance(message.get("role"), str):
                is_sharegpt = isinstance(message, dict) and "from" in message
                hint = ' Rename "from" to "role" and "value" to "content".' if is_sharegpt else ""
                raise TokenizerError(f'Message {number} must be an object with a "role".{hint}')
        tools = [] if copy.tools is None else copy.tools
        if not isinstance(tools, list) or not all(isinstance(tool, dict) for tool in tools):
            raise TokenizerError("The tools must be a list of objects, each a JSON schema.")
        if not isinstance(copy.add_generation_prompt, bool):
            raise TokenizerError("add_generation_prompt must be true or false.")
        if not isinstance(copy.variables, dict):
            raise TokenizerError("chat_template_kwargs must be an object.")
        if copy.add_generation_prompt and copy.continue_final_message:
            raise TokenizerError(
                "A generation prompt starts a new message, so the last one cannot also be "
                "continued. Choose one of the two."
            )
        return copy

    def with_options(
        self, add_generation_prompt: bool, continues: bool, variables: Mapping[str, Any]
    ) -> Conversation:
        """Returns a copy in which these override the conversation's own, if they are set."""
        own = self.add_generation_prompt, self.continue_final_message
        ending = (add_generation_prompt, continues) if add_generation_prompt or continues else own
        merged = {**self.variables, **variables}
        return Conversation(self.messages, self.tools, *ending, merged).checked()

    @property
    def hint(self) -> str:
        """A sentence on the first content that is not a string, on which many templates fail."""
        for number, message in enumerate(self.messages, 1):
            if (content := message.get("content")) is None:
                return f' Message {number} has null or no content. Try "".'
            if isinstance(content, list):
                return f" The content of message {number} is a list. Try a string."
        return ""

    def up_to(self, length: int, add_generation_prompt: bool = False) -> Conversation:
        return replace(
            self,
            messages=self.messages[:length],
            add_generation_prompt=add_generation_prompt,
            continue_final_message=False,
        )

    @classmethod
    def from_json(cls, value: Any) -> Conversation:
        """Reads a list of messages, a request's body, or a row of a training file."""
        if not isinstance(value, dict):
            return cls(value).checked()
        messages = value.get("messages", value.get("conversations"))
        parts = value.get("prompt"), value.get("completion", value.get("chosen", []))
        if messages is None and isinstance(parts[0], list) and isinstance(parts[1], list):
            messages = parts[0] + parts[1]
        if messages is None:
            keys = ", ".join(quoted(key) for key in list(value)[:6]) or "no keys"
            raise TokenizerError(f'Expected an object with "messages", but this one has {keys}.')
        tools, variables = value.get("tools"), value.get("chat_template_kwargs") or {}
        if isinstance(tools, str):  # as data sets store a column whose shape varies
            tools = next(iter(parse_values(tools, "The tools")), None)
        if value.get("documents") and isinstance(variables, dict):
            variables = {"documents": value["documents"], **variables}
        prompt, continues = (value.get(name) or False for name in SWITCHES)
        return cls(messages, tools, prompt, continues, variables).checked()

    def to_json(self) -> dict[str, Any]:
        optional = {name: getattr(self, name) for name in SWITCHES}
        optional["chat_template_kwargs"] = self.variables
        tools = {} if self.tools is None else {"tools": self.tools}
        return {"messages": self.messages, **tools, **{k: v for k, v in optional.items() if v}}


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value)
    if hasattr(value, "model_dump"):  # a message from the OpenAI client
        return value.model_dump()
    raise TypeError(f"it holds a {type(value).__name__}")


def parse_values(text: str, subject: str = "The conversation") -> list[Any]:
    """Parses one JSON value, or several in a row as in JSON Lines."""
    values, position, decoder = [], 0, json.JSONDecoder()
    while (space := _WHITESPACE.match(text, position)) and space.end() < len(text):
        try:
            value, position = decoder.raw_decode(text, space.end())
        except json.JSONDecodeError as error:
            place = line_and_column(text, error.pos)
            reason = error.msg.removesuffix(" at").removesuffix(" starting")
            raise TokenizerError(f"{subject} is not valid JSON at {place}: {reason}.") from None
        except (ValueError, RecursionError):
            raise TokenizerError(f"{subject} has too long a number, or nests too deeply.") from None
        values.append(value)
    return values


def read_variable(text: str) -> Any:
    """Reads a typed value as JSON, as a Python constant, or else as plain text."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return {"True": True, "False": False, "None": None}.get(text, text)


def read_rows(data: bytes | str) -> list[Any]:
    """Returns the conversations in a JSON or JSON Lines file, each for `Conversation.from_json`."""
    text = data if isinstance(data, str) else decode_file(data)[0]
    try:
        rows = parse_values(text)
    except TokenizerError:
        rows = [_row_or_error(line) for line in text.split("\n") if line.strip()]
        if not (isinstance(rows[0], dict | list) and len(rows) > 1) or _are_messages(rows):
            raise  # it is not JSON Lines, in which a damaged row spoils no other
    if len(rows) == 1 and isinstance(rows[0], list):
        rows = rows[0]
    if not rows:
        raise TokenizerError(f"There is no conversation. Give messages, such as {_EXAMPLE}.")
    return [rows] if _are_messages(rows) else rows


def _row_or_error(line: str) -> Any:
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        return TokenizerError(f"It is not valid JSON: {getattr(error, 'msg', error)}.")


def _are_messages(rows: list[Any]) -> bool:
    return any(isinstance(row, dict) and ("role" in row or "from" in row) for row in rows)


def conversation_at(rows: list[Any], number: int) -> Conversation:
    if not 1 <= number <= len(rows):
        raise TokenizerError(f"There is no row {number:,}: the file has {count(len(rows), 'row')}.")
    try:
        if isinstance(row := rows[number - 1], TokenizerError):
            raise row
        return Conversation.from_json(row)
    except TokenizerError as error:
        raise TokenizerError(f"Row {number:,}: {error}") if len(rows) > 1 else error from None
