"""Chat templates in the styles that models use, and folders to run them in."""

import json

from support.configs import SAMPLES
from tokenloupe.engine import ModelFolder

SAMPLE = ModelFolder.open(SAMPLES / "chat")
MARKED = SAMPLE.chat_templates["default"].source
UNMARKED = MARKED.replace("endgeneration", "endif").replace("generation %}", "if true %}")

PLAIN = """{% for m in messages %}
<|turn|>{{ m.role }}
{{ m.content }}<|end|>
{% endfor %}
{% if add_generation_prompt %}
<|turn|>assistant
{% endif %}"""

# Keeps only the last turn's reasoning, and looks messages up by index.
REWRITING = """{% for i in range(messages | length) %}
{% set m = messages[i] %}
{% set text = (m.content or '').split('</think>')[-1].lstrip('\\n') %}
{{ '<|turn|>%s\\n' % m.role }}
{%- if loop.last and m.role == 'assistant' %}<|think|>{{ m.thinking | trim }}<|answer|>{% endif %}
{{ text }}
{%- for call in m.tool_calls %}<|call|>{{ call.function | tojson(indent=1) | safe }}{% endfor %}
<|end|>
{% endfor %}
{{ '<|turn|>assistant\\n<|think|>' if add_generation_prompt }}"""

# Has no assistant header, moves the system message, and builds one string.
INSTRUCTION = """{% set ns = namespace(out=bos_token, system='') %}
{% for m in messages if m.role == 'system' %}{% set ns.system = ns.system ~ m.content %}{% endfor %}
{% for m in messages if m.role != 'system' %}
{% if m.role == 'assistant' %}
{% set calls = m.tool_calls | default([]) | map(attribute='function') | map('tojson') | join %}
{% set ns.out = ns.out + ' ' + m.content | default('') | trim + calls + eos_token %}
{% else %}
{% set ns.out = ns.out ~ '[INST] {}{} [/INST]'.format(ns.system if loop.first else '', m.content) %}
{% endif %}
{% endfor %}
{{ ns.out }}"""

# Writes the assistant's header at the end of the turn before, and marks a macro's output.
EARLY_HEADER = """{% macro reply(m) %}
{% generation %}{{ m.content }}{% endgeneration %}{% endmacro %}
{% for m in messages %}
{% if m.role == 'assistant' %}{{ '<|think|>' ~ reply(m) ~ eos_token }}{% continue %}{% endif %}
{{ m.role | upper }}: {{ m.content | replace('\\n', ' ') }}<|answer|>
{%- endfor %}"""

TEMPLATES = {
    "marked": MARKED,
    "unmarked": UNMARKED,
    "plain": PLAIN,
    "rewriting": REWRITING,
    "instruction": INSTRUCTION,
    "early header": EARLY_HEADER,
}


def says(*texts):
    """Returns messages from the user and the assistant in turn."""
    return [{"role": ("user", "assistant")[at % 2], "content": it} for at, it in enumerate(texts)]


def with_template(template, folder=SAMPLE):
    return folder.with_file("chat_template.jinja", template.encode())


def with_json(folder, name, **changes):
    return folder.with_file(name, json.dumps((folder.json(name) or {}) | changes).encode())


def run(folder, conversation, **options):
    switches = conversation.tools, conversation.add_generation_prompt
    return folder.chat(conversation.messages, *switches, **options)


def masked_text(chat):
    pairs = zip(chat.encoding.spans, chat.assistant_mask, strict=True)
    inside = {at for span, is_masked in pairs if is_masked for at in range(*span)}
    return "".join(chat.text[at] for at in sorted(inside))
