"""Rendering, against transformers; each character's source; and the limits on a template."""

import json
import pickle
import sys

import pytest

from support.chat import PLAIN, SAMPLE, TEMPLATES, run, says, with_json, with_template
from support.configs import SAMPLES, truncation
from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.chat import SHAPES, ChatFormat, TemplateError, compare_templates


def oracle(source):
    import transformers

    return transformers.AutoTokenizer.from_pretrained(source)


@pytest.fixture(scope="module")
def theirs():
    return oracle(SAMPLES / "chat")


def assert_same(folder, theirs, messages, template=None, **options):
    """Returns whether the conversation renders."""
    given = {"chat_template": template, **options}
    try:
        text = theirs.apply_chat_template(messages, tokenize=False, **given)
    except Exception:
        with pytest.raises(TokenizerError):
            folder.chat(messages, template=template, **options)
        return False
    chat = folder.chat(messages, template=template, **options)
    has_mask = not chat.mask_is_inferred and not options.get("continue_final_message")
    expected = theirs.apply_chat_template(messages, return_assistant_tokens_mask=has_mask, **given)
    assert (chat.text, chat.encoding.ids) == (text, expected["input_ids"])
    assert not has_mask or chat.assistant_mask == expected["assistant_masks"]
    assert all(source.line for source in chat.rendering.sources)
    return True


def assert_same_on_shapes(folder, theirs, template=None):
    endings = [{}, {"add_generation_prompt": True}, {"continue_final_message": True}]
    rendered = [
        assert_same(folder, theirs, c.messages, template, tools=c.tools, **ending)
        for _, c, _ in SHAPES
        for ending in endings
    ]
    assert sum(rendered) > 2 * len(SHAPES)


@pytest.mark.slow
@pytest.mark.parametrize("name", TEMPLATES)
def test_text_ids_and_marked_masks_are_those_of_transformers(theirs, name):
    assert_same_on_shapes(SAMPLE, theirs, TEMPLATES[name])


@pytest.mark.hub
def test_a_published_template_agrees_with_transformers(hub_file):
    hub_file(name := "HuggingFaceTB/SmolLM2-135M-Instruct")  # skips if the Hub is out of reach
    assert_same_on_shapes(ModelFolder.open(f"transformers:{name}"), oracle(name))


@pytest.mark.parametrize(
    "template",
    [
        "{{ {'b': 'é<', 'a': [1.0, none]} | tojson }} {{ messages | tojson(indent=2) }}",
        "{{ '<a>' + messages[0].content | safe }}{{ ('<b>' | safe) ~ '<' }}",
        "{{ nothing }}|{{ tools }}|{{ documents }}|{{ pad_token }}|{{ flag }}",
        "  {% if flag %}\r\n a\r\n  {% endif %}\n\n",
        "{% set x %}{{ messages[0].content[1:] }}{% endset %}{{ x | title }}{{ dict(a=1) }}",
        "{% for k, v in messages[0].items() %}{{ k }}={{ v | length }}{% break %}{% endfor %}",
        "{{ strftime_now('%Y') }}",
        "{% do messages.append(1) %}",
        "{{ messages.pop() }}",
        "{% set ns = namespace(_a=1) %}",
        "{{ ''.__class__.__mro__ }}",
    ],
)
@pytest.mark.slow
def test_the_environment_is_that_of_transformers(theirs, template):
    assert_same(SAMPLE, theirs, says("a <b> & ü"), template, flag=True)


def test_a_token_that_only_the_class_sets_is_asked_of_transformers():
    folder = ModelFolder.open(SAMPLES / "gpt2-bytelevel.json")
    folder = with_json(folder, "tokenizer_config.json", tokenizer_class="GPT2Tokenizer")
    assert folder.chat(says("a"), template="{{ eos_token }}").text == "<|endoftext|>"


def test_saved_truncation_is_off():
    folder = SAMPLE.patched([{"op": "add", "path": "/truncation", "value": truncation(3)}])
    assert folder.chat(says("a", "b")).encoding == SAMPLE.chat(says("a", "b")).encoding


def test_tools_choose_the_template_for_them():
    folder = SAMPLE.with_file("additional_chat_templates/tool_use.jinja", b"with tools")
    assert folder.chat(says("a"), []).text == "with tools"
    assert folder.chat(says("a"), template="tool_use").text == "with tools"
    assert folder.chat(says("a")).text.startswith("<|begin|>")


def test_each_character_has_its_line_and_its_message():
    template = "{% macro m(x) %}\n[{{ x | trim }}]{% endmacro %}\n"
    template += "{{ 'a\nb\\nc' ~ m(messages[0].content) }}"
    chat = SAMPLE.chat(says(" hi "), template=template)
    assert [(chat.text[s.start : s.end], s.line, s.path) for s in chat.rendering.sources] == [
        ("a\n", 3, ()),
        ("b\nc", 4, ()),
        ("[", 2, ()),
        ("hi", 2, ("messages", 0, "content")),
        ("]", 2, ()),
    ]


def test_a_message_that_repeats_the_templates_text_is_told_apart():
    chat = SAMPLE.chat(says("user", "<|end|>"), template=PLAIN)
    own = [(s.start, s.end, s.message) for s in chat.rendering.sources if s.is_input]
    assert own == [(13, 17, 0), (43, 50, 1)]


def test_the_variables_are_those_that_the_template_reads():
    template = "{% if a %}{% set b = 1 %}{% endif %}{{ b }}{% set c = c | default(1) %}{{ tools }}"
    assert ChatFormat.of(SAMPLE, template).variables == ["a", "c"]


@pytest.mark.parametrize(
    ("template", "line", "words"),
    [
        ("a\n{% if %}", 2, "syntax error"),
        ("a\n\n{{ raise_exception('No users') }}", 3, "No users"),
        ("{% macro m() %}\n{{ 1 + 'a' }}{% endmacro %}\n{{ m() }}", 2, "TypeError"),
        (
            "\n{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
            2,
            "ran",
        ),
        ("{% for a in range(99999) %}\n{{ messages * 9999 }}{% endfor %}", 2, "wrote more than"),
        pytest.param(
            "{{ 9 ** (9**99) }}",
            0,
            "(ran for|too much time)",
            marks=pytest.mark.slow,
        ),
        pytest.param(
            "\n{{ messages[0].content * 10**10 }}",
            2,
            "memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits memory"),
        ),
    ],
)
@pytest.mark.mostly_slow
def test_a_failure_names_its_line_and_the_next_conversation_works(template, line, words):
    with pytest.raises(TemplateError, match=words) as caught:
        SAMPLE.chat(says("a"), template=template)
    assert caught.value.line == line
    assert SAMPLE.chat(says("a"), template="ok").text == "ok"


@pytest.mark.parametrize(
    ("messages", "options", "words"),
    [
        ([], {}, "one or more messages"),
        ("Hi", {}, "one or more messages"),
        ([{"from": "human", "value": "a"}], {}, 'Rename "from"'),
        (says(b"a"), {}, "holds a bytes"),
        (says("\ud800"), {}, "surrogate"),
        (says("a"), {"tools": ["f"]}, "list of objects"),
        (says("a"), {"add_generation_prompt": True, "continue_final_message": True}, "Choose one"),
        (says(None), {"continue_final_message": True}, "no text to continue"),
    ],
)
def test_bad_input_is_explained(messages, options, words):
    with pytest.raises(TokenizerError, match=words):
        SAMPLE.chat(messages, **options)


def test_a_chat_pickles_and_is_json():
    chat = run(SAMPLE, SHAPES[5].conversation)
    assert json.dumps(pickle.loads(pickle.dumps(chat)).to_dict()) == json.dumps(chat.to_dict())


def test_templates_are_compared_by_what_they_render():
    plain = with_template(PLAIN)
    assert compare_templates(plain, with_template("{# new #}" + PLAIN.replace("m.", "(m)."))).same
    assert "masks differ" in compare_templates(SAMPLE, with_template(TEMPLATES["unmarked"])).summary
    trimming = with_template(PLAIN.replace("m.content", "m.content | trim"))
    found = compare_templates(plain, trimming)
    assert run(plain, found.conversation).text != run(trimming, found.conversation).text
    switched = compare_templates(plain, with_template(PLAIN + "{{ 'x' if fast }}"))
    assert switched.conversation.variables == {"fast": True}
