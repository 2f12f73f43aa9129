"""Each finding for a chat template has a broken case. The sample is the healthy one for all."""

import pytest

from support.chat import MARKED, SAMPLE, UNMARKED, says, with_json, with_template
from tokenloupe.engine import ModelFolder, diagnose
from tokenloupe.engine.diagnosis import CODES, template_findings

BODY, STOP = "{{- text(message.content) ~ eos_token }}", "    {{- eos_token }}\n"
HEADER, BOS, END = '"<|turn|>assistant\\n" }}', "{{- bos_token }}", "    {%- endgeneration %}\n"
ADDS_BOS = {
    "type": "TemplateProcessing",
    "single": [
        {"SpecialToken": {"id": "b", "type_id": 0}},
        {"Sequence": {"id": "A", "type_id": 0}},
    ],
    "pair": [{"Sequence": {"id": "A", "type_id": 0}}, {"Sequence": {"id": "B", "type_id": 1}}],
    "special_tokens": {"b": {"id": "b", "ids": [0], "tokens": ["<|begin|>"]}},
}


def edited(old, new):
    assert old in MARKED
    return with_template(MARKED.replace(old, new))


def full_name(code):
    return f"template-{code}" if code == "marker-split" else f"chat-{code}"


CASES = [
    (
        "python-value",
        "note",
        15,
        "stays None",
        edited(
            "{{- text(message.content) }}",
            "{{- message.content if message.tool_calls else text(message.content) }}",
        ),
    ),
    ("template-fails", "error", 4, "syntax error", edited(BOS, "{{ bos_token | }}")),
    ("template-fails", "error", 4, "TypeError", edited(BOS, "{{ bos_token + tools }}")),
    (
        "template-fails",
        "warning",
        15,
        "null content",
        edited("text(message.content) }}", "'' + message.content }}"),
    ),
    (
        "turn-not-closed",
        "warning",
        26,
        "after a tool result",
        edited(
            BODY,
            "{{- text(message.content) ~ (eos_token if message.role != 'tool' or loop.last "
            "or loop.nextitem.role != 'user') }}",
        ),
    ),
    (
        "turn-not-closed",
        "warning",
        18,
        '"<call>" is never closed',
        edited('"<|call|>" ~', '"<call>" ~ ("</call>" if false) ~'),
    ),
    ("content-dropped", "warning", None, "The tools never", edited("if tools", "if false")),
    (
        "content-dropped",
        "warning",
        None,
        "system message never",
        edited("in messages %}", "in messages if message.role != 'system' %}"),
    ),
    (
        "content-reordered",
        "note",
        2,
        "written after",
        edited("in messages %}", "in messages | sort(attribute='role') %}"),
    ),
    (
        "history-rewritten",
        "note",
        13,
        "costs 24 cached tokens",
        edited("if message.reasoning_content", "if loop.last and message.reasoning_content"),
    ),
    ("text-added", "note", 4, "You are kind", edited(BOS, "{{- bos_token ~ 'You are kind.' }}")),
    ("text-added", "note", 4, "the date", edited(BOS, "{{- bos_token ~ strftime_now('%Y') }}")),
    ("python-value", "warning", 6, "Python's form", edited("tools | tojson", "tools")),
    (
        "python-value",
        "note",
        19,
        "JSON twice",
        edited("arguments if arguments is string else ", ""),
    ),
    ("prompt-not-prefix", "note", 29, '"<|think|>" becomes', edited(HEADER, HEADER + "<|think|>")),
    (
        "prompt-not-prefix",
        "note",
        29,
        "as tokens",
        with_template(
            MARKED.replace('role ~ "\\n"', 'role ~ " "')
            .replace("assistant\\n", "assistant ")
            .replace("{{- text(message.content) }}", "{{- text(message.content) | lower }}")
        ),
    ),
    (
        "marker-split",
        "error",
        21,
        "It ends the assistant's turn",
        edited(STOP, "{{- '<|eot|>' }}\n"),
    ),
    ("marker-split", "warning", 18, '"<|tool|>" is not in', edited("<|call|>", "<|tool|>")),
    ("no-stop-token", "error", 2, "generation runs on", edited(STOP, "")),
    (
        "no-stop-token",
        "error",
        None,
        'stops only at "<|pad|>"',
        with_json(SAMPLE, "generation_config.json", eos_token_id=[2]),
    ),
    (
        "no-stop-token",
        "error",
        None,
        'eos_token is "<|pad|>"',
        with_json(edited("eos_token", "'<|end|>'"), "tokenizer_config.json", eos_token="<|pad|>"),
    ),
    ("mask-wrong", "warning", 22, "never learns to stop", edited(STOP + END, END + STOP)),
    (
        "mask-wrong",
        "warning",
        2,
        "(user) is inside",
        edited(BODY, "{%- generation %}" + BODY + "{% endgeneration %}"),
    ),
    ("mask-inferred", "note", None, "all zeros", with_template(UNMARKED)),
    ("bos-doubled", "warning", 4, "twice", edited(BOS, BOS + BOS)),
    (
        "bos-doubled",
        "note",
        4,
        "add_special_tokens=False",
        SAMPLE.patched([{"op": "add", "path": "/post_processor", "value": ADDS_BOS}]),
    ),
]


@pytest.mark.parametrize(
    ("code", "severity", "line", "words", "folder"),
    CASES,
    ids=lambda v: v if isinstance(v, str) else "",
)
@pytest.mark.mostly_slow
def test_a_broken_template(code, severity, line, words, folder):
    findings = [each for each in template_findings(folder) if each.code == full_name(code)]
    assert [(each.severity, each.line) for each in findings if words in each.message] == [
        (severity, line)
    ]


def test_a_missing_end_marker_is_one_finding():
    findings = diagnose(edited(STOP, "{{- '<|eot|>' }}\n"))
    assert [each.severity for each in findings if "<|eot|>" in each.message] == ["error"]


def test_the_sample_is_healthy():
    assert diagnose(SAMPLE) == template_findings(SAMPLE) == []


def test_every_code_has_a_case():
    tested = {full_name(case[0]) for case in CASES} | {"chat-control-token", "chat-role-unknown"}
    assert tested == {code for code in CODES if code.startswith(("chat-", "template-marker"))}


def test_a_control_token_in_a_message():
    [finding] = SAMPLE.chat(says("Say <|end|>", "No")).findings
    assert (finding.code, finding.line, finding.file) == (
        "chat-control-token",
        2,
        "chat_template.jinja",
    )
    assert SAMPLE.chat(says("Say <|stop|>", "No")).findings == []


def test_a_misspelt_role_explains_an_empty_mask():
    chat = SAMPLE.chat([*says("a"), {"role": "Assistant", "content": "b"}])
    assert not any(chat.assistant_mask)
    assert [each.code for each in chat.findings] == ["chat-role-unknown"]


def test_a_model_without_tools_is_warned_only_when_it_is_given_some():
    folder = with_template("{% for m in messages %}{{ m.content }}<|end|>{% endfor %}")
    assert {each.severity for each in template_findings(folder)} == {"note"}
    finding = folder.chat(says("a"), [{"name": "search"}]).findings[0]
    assert (finding.code, finding.severity) == ("chat-content-dropped", "warning")


@pytest.mark.hub
def test_smollm2_and_two_faults_in_it(hub_file):
    def errors(folder):
        return [each.code for each in template_findings(folder) if each.severity != "note"]

    hub_file(name := "HuggingFaceTB/SmolLM2-135M-Instruct")  # skips if the Hub is out of reach
    stock = ModelFolder.open(name)
    assert errors(stock) == []
    for name, change in (
        ("tokenizer_config.json", {"eos_token": "<|endoftext|>"}),
        ("generation_config.json", {"eos_token_id": 0}),
    ):
        assert errors(with_json(stock, name, **change)) == ["chat-no-stop-token"]
    template = stock.chat_templates["default"].source.replace("<|im_end|>", "<|eot_id|>")
    assert errors(with_template(template, stock)) == ["template-marker-split"]
