"""Renders a conversation with a chat template, and finds its turns and its assistant mask."""

from tokenloupe.engine.chat.chat import Chat, Turn
from tokenloupe.engine.chat.chat_format import ChatFormat, choose_template
from tokenloupe.engine.chat.comparing import TemplateComparison, compare_templates
from tokenloupe.engine.chat.conversation import (
    CONVERSATION_FILE,
    REASONING_FIELDS,
    Conversation,
    conversation_at,
    read_rows,
    read_variable,
)
from tokenloupe.engine.chat.process import TemplateError
from tokenloupe.engine.chat.shapes import SHAPES, Shape
from tokenloupe.engine.chat.turns import ASSISTANT_ROLES, shared_length

__all__ = [
    "ASSISTANT_ROLES",
    "CONVERSATION_FILE",
    "REASONING_FIELDS",
    "SHAPES",
    "Chat",
    "ChatFormat",
    "Conversation",
    "Shape",
    "TemplateComparison",
    "TemplateError",
    "Turn",
    "choose_template",
    "compare_templates",
    "conversation_at",
    "read_rows",
    "read_variable",
    "shared_length",
]
