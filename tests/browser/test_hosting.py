"""The local app and the hosted one, in Chromium. The Hub here is a local stand-in."""

import http.client
import json
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from support import configs as c
from support import hub
from support.browser import Tab, Visitor
from tokenloupe.scripts.serving import TOKENLOUPE, server, streamlit_run

pytestmark = pytest.mark.browser

FOR_EVERYONE = ["Sample", "Upload", "Hub", "Paste"]


def words(*tokens):
    return json.dumps(c.config(c.wordlevel(tokens), pre_tokenizer=c.typed("WhitespaceSplit")))


def ids(visitor):
    return visitor.row("IDs").locator(".cells small")


def card(visitor):
    return visitor.sidebar.locator(".st-key-loaded")


class App(NamedTuple):
    address: str
    stand_in: object
    folder: Path  # of its tokenizer, its login and its cache


@contextmanager
def started(folder, start):
    """Runs an app that is logged in to the stand-in. `start` is given a file and the variables."""
    (file := folder / "lesson.json").write_text(words("a", "e2", "e4"))
    with hub.stand_in() as stand_in, start(file, hub.environment(stand_in, folder)) as address:
        yield App(address, stand_in, folder)


def command(*flags):
    return lambda file, env: server(TOKENLOUPE, file, *flags, "--no-browser", env=env)


@pytest.fixture(scope="module")
def hosted(browser, tmp_path_factory):
    start = command("--hosted", "--address", "localhost")
    with started(tmp_path_factory.mktemp("hosted"), start) as app:
        (app.folder / "lesson.json").unlink()
        yield app


@pytest.fixture(scope="module")
def by_streamlit_run(browser, tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    with started(folder, lambda _, env: streamlit_run(c.ROOT / "app.py", env)) as app:
        yield app


@pytest.fixture(scope="module")
def tabs(browser):
    """Separate browsers, kept for all tests here, since a first visit takes twice as long."""
    result = [Tab(browser) for _ in range(3)]
    yield result
    for tab in result:
        tab.context.close()


@pytest.fixture
def close_new_contexts():
    """Replaces the usual fixture, which would close `tabs`."""


@pytest.fixture
def arrive(browser, tabs):
    """Opens an app for another visitor. `leave` ends all visits."""
    visits = []

    def visit(app):
        visits.append((tab := tabs[len(visits)], app.address))
        return Visitor(browser, app.address, tab)

    def leave():
        while visits:
            Tab.reset(*visits.pop())

    visit.leave = leave
    yield visit
    leave()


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


def test_the_local_app_starts_on_its_file_and_uses_the_login(arrive, tmp_path):
    with started(tmp_path, command()) as app:
        visitor = arrive(app)
        visitor.type("a")
        (tmp_path / "lesson.json").write_text(words("b", "a"))
        visitor.sidebar.get_by_role("button", name="Reload").click()
        expect(ids(visitor)).to_have_text(["2"])
        visitor.select("Hub", "a/gated")
        expect(card(visitor)).to_contain_text("a/gated")
        arrive.leave()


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
    assert handshake(hosted.address, "class.example") == 101


@pytest.mark.parametrize(
    ("start", "first_file"), [("hosted", "lesson.json"), ("by_streamlit_run", "Code BPE")]
)
def test_a_hosted_app_gives_away_no_path_and_no_login(start, first_file, arrive, request):
    app = request.getfixturevalue(start)
    visitor = arrive(app)
    expect(card(visitor)).to_contain_text(first_file)
    expect(visitor.sources()).to_have_text(FOR_EVERYONE)
    assert str(app.folder) not in visitor.page.content()
    alert = visitor.sidebar.get_by_role("alert")
    visitor.select("Hub", "a/gated")
    expect(alert).to_contain_text("this server opens only public repositories")
    visitor.select("Hub", str(c.SAMPLES / "code-bpe.json"))
    expect(alert).to_contain_text("is not a Hub id")
    for each in (visitor, arrive(app)):
        each.select("Hub", "a/popular")
        expect(card(each)).to_contain_text("a/popular")
    arrive.leave()
    assert {login for _, _, login in app.stand_in.requests} == {None}
    fetched = [path for method, path, _ in app.stand_in.requests if method == "GET"]
    assert fetched.count("/a/popular/resolve/main/tokenizer.json") == 1
    assert [path for path in app.folder.rglob("*") if "models--" in path.name] == []


def test_a_download_shows_progress_and_holds_nobody_up(arrive, hosted):
    waiting, other, stand_in = arrive(hosted), arrive(hosted), hosted.stand_in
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


def test_two_visitors_each_see_only_their_own(arrive, hosted):
    visitors = {name: arrive(hosted) for name in ("walnut", "quince")}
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
    newcomer = arrive(hosted)
    expect(card(newcomer)).to_contain_text("lesson.json")
    newcomer.choose("Hub", newcomer.sidebar)
    expect(newcomer.sidebar.get_by_role("textbox")).to_have_value("")
    for name, visitor in (*visitors.items(), (None, newcomer)):
        shown = visitor.page.content() + visitor.view.text_content()
        assert [each for each in visitors if each in shown] == [name] * bool(name)


def test_a_runaway_pattern_stops_only_its_own_visitor(arrive, hosted):
    busy, other = arrive(hosted), arrive(hosted)
    other.upload(json.dumps(c.config(c.wordlevel("ab"), pre_tokenizer=c.split(r"re:\w"))))
    busy.upload(json.dumps(c.config(pre_tokenizer=c.split("re:(a|aa)+$"))))
    busy.editor().fill("a" * 30_000 + "b")
    expect(busy.main.get_by_test_id("stSpinner")).to_be_visible()
    other.editor().fill("ba")
    expect(other.tokens()).to_have_text(["b", "a"])
    expect(busy.row("Pre-tokenize")).to_contain_text("took too long", timeout=240_000)
