"""`tokenloupe chat`, and chat templates in `compare`."""

import json
import shutil

import pytest

from support.chat import MARKED, SAMPLE, says
from support.configs import SAMPLES
from tokenloupe.cli import main

FOLDER, MESSAGES = str(SAMPLES / "chat"), says("Où?", "Here.")


@pytest.fixture
def chat(tmp_path, capsys):
    def run(content, *words, source=FOLDER):
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        (tmp_path / "chat.json").write_bytes(data)
        status = main(["chat", source, str(tmp_path / "chat.json"), *words])
        return status, *capsys.readouterr()

    return run


@pytest.mark.parametrize(
    "content",
    [
        MESSAGES,
        {"model": "m", "messages": MESSAGES},
        [{"messages": MESSAGES}],
        {"prompt": MESSAGES[:1], "completion": MESSAGES[1:]},
        "\r\n".join(map(json.dumps, MESSAGES)).encode(),
        json.dumps(MESSAGES, ensure_ascii=False, indent=1).encode("utf-16"),
    ],
)
def test_each_form_of_a_conversation_gives_the_same_result(chat, content):
    status, out, _ = chat(content, "--json")
    expected = {"version": 1, **SAMPLE.chat(MESSAGES).to_dict(), "findings": []}
    assert (status, json.loads(out)) == (0, json.loads(json.dumps(expected)))


def test_the_mask_is_bracketed_for_a_terminal(chat):
    assert "⟦Yes <|end|>⟧ ↵" in chat(says("\x1b[2J", "Yes"))[1]
    assert "\x1b" not in chat(says("\x1b[2J", "Yes"))[1]


def test_a_row_a_switch_and_a_variable(chat):
    rows = "\n".join(json.dumps({"messages": says(text)}) for text in "ab").encode()
    words = "--row=2", "--generation-prompt", "--variable=enable_thinking=true", "--json"
    assert json.loads(chat(rows, *words)[1])["text"].endswith(
        "b<|end|>\n<|turn|>assistant\n<|think|>"
    )
    assert "row 1 of 2" in chat(rows)[2]
    assert chat(rows, "--row=3")[::2] == (
        2,
        "tokenloupe: There is no row 3: the file has 2 rows.\n",
    )


def test_a_template_that_fails_is_a_finding_at_its_line(chat, tmp_path):
    (path := tmp_path / "mine.jinja").write_text("\n{{ raise_exception('No') }}")
    status, out, _ = chat(MESSAGES, "--template", str(path), "--json")
    [finding] = json.loads(out)["findings"]
    assert (status, finding["line"], finding["file"]) == (1, 2, str(path))


def test_a_damaged_row_spoils_no_other(chat):
    rows = json.dumps({"messages": MESSAGES}).encode() + b'\n{"messages": [{"ro'
    assert chat(rows, "--row", "1")[0] == 0
    status, _, errors = chat(rows, "--row", "2")
    assert (status, "Row 2: It is not valid JSON" in errors) == (2, True)


@pytest.mark.parametrize(("content", "hint"), [(None, "null or no content"), ([], "is a list")])
def test_a_template_that_fails_on_other_content_gets_a_hint(chat, tmp_path, content, hint):
    (template := tmp_path / "own.jinja").write_text("{{ messages[0].content.strip() }}")
    _, out, errors = chat([{"role": "user", "content": content}], "--template", str(template))
    assert hint in " ".join((out + errors).split())


def test_unusable_input(chat):
    assert "not valid JSON at line 2, column 1" in chat(b"[\n}")[2]
    status, _, errors = chat(MESSAGES, source=str(SAMPLES / "code-bpe.json"))
    assert (status, "no chat template" in errors) == (2, True)


@pytest.mark.slow
def test_compare_judges_templates_by_what_they_render(tmp_path, capsys):
    other = shutil.copytree(FOLDER, tmp_path / "other")
    (other / "chat_template.jinja").unlink()
    for template, status in (("{# moved #}" + MARKED, 0), (MARKED.replace("if tools", "if 0"), 1)):
        config = SAMPLE.config | {"chat_template": template}
        (other / "tokenizer_config.json").write_text(json.dumps(config))
        assert main(["compare", FOLDER, str(other), "--json"]) == status
        found = json.loads(capsys.readouterr().out)["chat_templates"]
        assert found["conversation"] is None if status == 0 else found["conversation"]["tools"]
