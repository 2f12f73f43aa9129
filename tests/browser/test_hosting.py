"""The local app and the hosted one, in Chromium. The Hub here is a local stand-in."""

import http.client
import json
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support import configs as c
from support import hub
from support.browser import Visitor
from tokenloupe.scripts.serving import TOKENLOUPE, server, streamlit_run

pytestmark = pytest.mark.browser

FOR_EVERYONE = ["Sample", "Upload", "Hub", "Paste"]


def words(*tokens):
    return json.dumps(c.config(c.wordlevel(tokens), pre_tokenizer=c.typed("WhitespaceSplit")))


def ids(visitor):
    return visitor.row("IDs").locator(".cells small")


def card(visitor):
    return visitor.sidebar.locator(".st-key-loaded")


@pytest.fixture
def stand_in():
    with hub.stand_in() as result:
        yield result


@pytest.fixture(scope="module")
def hosted(browser):
    with server(TOKENLOUPE, "--hosted", "--address", "localhost", "--no-browser") as address:
        yield address


def test_the_local_app_opens_a_folder_and_reloads_it(visitor, tmp_path):
    expect(visitor.sources()).to_have_text([*FOR_EVERYONE, "Path"])
    file, reload = tmp_path / "tokenizer.json", visitor.sidebar.get_by_role("button", name="Reload")
    file.write_text(words("a", "b"))
    visitor.type("a b")
    visitor.enter_path(f'"{tmp_path}"')
    expect(ids(visitor)).to_have_text(["1", "2"])
    file.write_text(words("b", "a"))
    reload.click()
    expect(ids(visitor)).to_have_text(["2", "1"])
    file.write_text(words("a")[:-9])
    reload.click()
    expect(visitor.sidebar.get_by_role("alert")).to_contain_text("cut short")
    expect(ids(visitor)).to_have_text(["2", "1"])
    expect(visitor.sidebar.get_by_role("textbox")).to_have_value(str(tmp_path))


def test_the_local_app_starts_on_its_file_and_uses_the_login(browser, stand_in, tmp_path):
    (file := tmp_path / "mine.json").write_text(words("a"))
    environment = hub.environment(stand_in, tmp_path)
    with server(TOKENLOUPE, file, "--no-browser", env=environment) as address:
        visitor = Visitor(browser, address)
        visitor.type("a")
        file.write_text(words("b", "a"))
        visitor.sidebar.get_by_role("button", name="Reload").click()
        expect(ids(visitor)).to_have_text(["2"])
        visitor.select("Hub", "a/gated")
        expect(card(visitor)).to_contain_text("a/gated")
        visitor.context.close()


def handshake(address, host):
    connection = http.client.HTTPConnection(urlsplit(address).netloc)
    headers = {"Connection": "Upgrade", "Upgrade": "websocket", "Sec-WebSocket-Version": "13"}
    headers |= {"Sec-WebSocket-Key": "A" * 22 + "==", "Host": host}
    connection.request("GET", "/_stcore/stream", headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status


def test_only_the_hosted_app_answers_to_another_name(address, hosted):
    assert [handshake(address, host) for host in ("localhost", "127.0.0.1", "[::1]")] == [101] * 3
    assert handshake(address, "class.example") == 403
    assert handshake(hosted, "class.example") == 101


@pytest.mark.parametrize("start", ["--hosted", "streamlit run"])
def test_a_hosted_app_gives_away_no_path_and_no_login(start, browser, stand_in, tmp_path):
    (file := tmp_path / "lesson.json").write_text(words("a"))
    environment = hub.environment(stand_in, tmp_path)
    app = (
        server(TOKENLOUPE, "--hosted", file, "--no-browser", env=environment)
        if start == "--hosted"
        else streamlit_run(c.ROOT / "app.py", environment)
    )
    with app as address:
        file.unlink()
        visitor = Visitor(browser, address)
        expect(card(visitor)).to_contain_text("lesson.json" if start == "--hosted" else "Code BPE")
        expect(visitor.sources()).to_have_text(FOR_EVERYONE)
        assert str(tmp_path) not in visitor.page.content()
        alert = visitor.sidebar.get_by_role("alert")
        visitor.select("Hub", "a/gated")
        expect(alert).to_contain_text("this server opens only public repositories")
        visitor.select("Hub", str(c.SAMPLES / "code-bpe.json"))
        expect(alert).to_contain_text("is not a Hub id")
        for each in (visitor, Visitor(browser, address)):
            each.select("Hub", "a/public")
            expect(card(each)).to_contain_text("a/public")
            each.context.close()
    assert {login for _, _, login in stand_in.requests} == {None}
    assert (
        sum(
            each[:2] == ("GET", "/a/public/resolve/main/tokenizer.json")
            for each in stand_in.requests
        )
        == 1
    )
    assert [path for path in tmp_path.rglob("*") if "models--" in path.name] == []


def test_a_download_shows_progress_and_holds_nobody_up(browser, stand_in, tmp_path):
    environment = hub.environment(stand_in, tmp_path)
    with server(TOKENLOUPE, "--hosted", "--no-browser", env=environment) as address:
        waiting, other = Visitor(browser, address), Visitor(browser, address)
        waiting.select("Hub", "a/slow", wait=False)
        expect(waiting.sidebar).to_contain_text("Downloading: 1.0 of 2.0 MB")
        waiting.editor().fill("e2 e4")
        other.select("Hub", "a/public")
        expect(card(other)).to_contain_text("a/public")
        expect(waiting.sidebar).to_contain_text("Downloading: 1.0 of 2.0 MB")
        expect(waiting.passage().nth(1)).to_contain_text("e")  # the page stays usable
        stand_in.go_on.set()
        expect(waiting.tokens()).to_have_text(["<s>", "e2", "e4"])
        expect(waiting.sidebar.get_by_role("progressbar")).to_have_count(0)

        stand_in.go_on.clear()
        waiting.select("Hub", "a/hung", wait=False)
        waiting.sidebar.get_by_role("button", name="Cancel").click()
        expect(waiting.sidebar.get_by_role("progressbar")).to_have_count(0)
        expect(waiting.main).not_to_contain_text("is downloading")
        for pasted in ("a/public", "a/public-medium", "https://huggingface.co/a/other/tree/main"):
            waiting.select("Hub", pasted)
            expect(card(waiting).locator("strong")).to_have_text(pasted.replace(":", ":\u2060"))
        for visitor in (waiting, other):
            visitor.context.close()


def test_two_visitors_each_see_only_their_own(browser, hosted):
    visitors = {name: Visitor(browser, hosted) for name in ("walnut", "quince")}
    for name, visitor in visitors.items():
        visitor.upload(words(name, "shared"))  # both files have the same name and the same size
    for name, visitor in visitors.items():
        visitor.editor().fill(f"{name} shared")
    for name, visitor in visitors.items():
        expect(visitor.tokens()).to_have_text([name, "shared"])
        visitor.upload_text(f"shared {name}", f"{name}.txt")
    for name, visitor in visitors.items():
        expect(visitor.tokens()).to_have_text(["shared", name])
        table = json.loads(visitor.download("Table as JSON"))["tokens"]
        assert [row["token"] for row in table] == ["shared", name]
        visitor.select("Hub", f"{name}/not/an/id")
    newcomer = Visitor(browser, hosted)
    expect(card(newcomer)).to_contain_text("Code BPE")
    newcomer.choose("Hub", newcomer.sidebar)
    expect(newcomer.sidebar.get_by_role("textbox")).to_have_value("")
    for name, visitor in (*visitors.items(), (None, newcomer)):
        shown = visitor.page.content() + visitor.view.text_content()
        assert [each for each in visitors if each in shown] == [name] * bool(name)
        visitor.context.close()


def test_a_runaway_pattern_stops_only_its_own_visitor(browser, hosted):
    busy, other = Visitor(browser, hosted), Visitor(browser, hosted)
    other.upload(json.dumps(c.config(c.wordlevel("ab"), pre_tokenizer=c.split(r"re:\w"))))
    busy.upload(json.dumps(c.config(pre_tokenizer=c.split("re:(a|aa)+$"))))
    busy.editor().fill("a" * 30_000 + "b")
    expect(busy.main.get_by_test_id("stSpinner")).to_be_visible()
    other.editor().fill("ba")
    expect(other.tokens()).to_have_text(["b", "a"])
    expect(busy.row("Pre-tokenize")).to_contain_text("took too long", timeout=240_000)
    for visitor in (busy, other):
        visitor.context.close()
