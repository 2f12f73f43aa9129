"""Turns, and the mask that is inferred for a template without marks."""

import json
import re
from dataclasses import replace

import pytest

from support.chat import PLAIN, SAMPLE, TEMPLATES, UNMARKED, masked_text, run, says
from tokenloupe.engine.chat import SHAPES, TemplateError


def signed(conversation):
    """Starts and ends each text with a word that names its role."""
    messages = json.loads(json.dumps(conversation.messages))
    for message in messages:
        sign = f"Z{message['role'][0]}Z"
        for field in ("content", "reasoning_content"):
            if isinstance(message.get(field), str) and message[field]:
                message[field] = f"{sign} {message[field]} {sign}"
        for call in message.get("tool_calls", []):
            call["function"]["name"] = sign
    return replace(conversation, messages=messages)


@pytest.mark.parametrize("name", sorted(set(TEMPLATES) - {"marked"}))
def test_an_inferred_mask_holds_the_assistants_text_and_no_other(name):
    template = re.sub(r"{% (end)?generation %}", "", TEMPLATES[name])
    for shape in SHAPES:
        try:
            chat = run(SAMPLE, signed(shape.conversation), template=template)
        except TemplateError:
            assert "a list of parts" in shape.name
            continue
        assert chat.mask_is_inferred
        assert re.findall("Z.Z", masked_text(chat)) == re.findall("ZaZ", chat.text), shape.name
        replies = sum(each["role"] == "assistant" for each in shape.conversation.messages)
        assert masked_text(chat).count("<|end|>") == replies, shape.name


def test_removing_the_marks_leaves_the_mask_as_it_was():
    for shape in SHAPES:
        marked, inferred = (run(SAMPLE, shape.conversation, template=t) for t in (None, UNMARKED))
        assert inferred.assistant_mask == marked.assistant_mask, shape.name


def test_what_the_generation_prompt_writes_carries_no_loss():
    messages = says("q", "a", "q", "b")
    messages[3]["reasoning_content"] = "hm"
    chat = SAMPLE.chat(messages, template=TEMPLATES["rewriting"])
    assert masked_text(chat) == "a<|end|>hm<|answer|>b<|end|>"


def test_a_continued_message_is_masked_to_its_end():
    chat = SAMPLE.chat(says("q", "It is"), template=PLAIN, continue_final_message=True)
    assert masked_text(chat) == "It is"


def test_turns_cover_the_text_and_the_tokens():
    template = PLAIN.replace("\n", "\n{{ 'Be kind.' if loop.first }}", 1)
    chat = SAMPLE.chat(says("q", "a", "r"), None, True, template)
    assert [(turn.message, turn.role, chat.text[slice(*turn.span)]) for turn in chat.turns] == [
        (None, "preamble", "Be kind."),
        (0, "user", "<|turn|>user\nq<|end|>\n"),
        (1, "assistant", "<|turn|>assistant\na<|end|>\n"),
        (2, "user", "<|turn|>user\nr<|end|>\n"),
        (None, "generation prompt", "<|turn|>assistant\n"),
    ]
    for turn in chat.turns:
        ids = chat.encoding.ids[slice(*turn.tokens)]
        assert SAMPLE.tokenizer.decode(ids, False) == chat.text[slice(*turn.span)]
