"""Drives the app in Chromium as a visitor would."""

from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import expect

from support.activity import Activity

expect.set_options(timeout=30_000)

VIEWPORT = {"width": 1400, "height": 1000}
MAX_BUFFER_BYTES = 200_000  # Playwright takes most of a second for each megabyte that is no file
# The app's scripts run too briefly here to repay V8's last optimizing tier, or collecting often.
V8_FLAGS = "--js-flags=--no-turbofan --no-flush-bytecode --min-semi-space-size=32"


class Tab:
    """A page in a browser context of its own, with its script errors and requests."""

    def __init__(self, browser, restarts=False):
        """With `restarts`, the next visitor gets the app without a page load. See restart.js."""
        self.context = browser.new_context(color_scheme="light", viewport=VIEWPORT)
        self.page = self.context.new_page()
        self.page.add_init_script(path=Path(__file__).with_name("no_motion.js"))
        self.activity = Activity(self.page)
        if restarts:
            self.page.add_init_script(path=Path(__file__).with_name("restart.js"))
        self.script_errors, self.requests = [], []
        self.page.on("pageerror", lambda error: self.script_errors.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def open(self, url):
        if not self.page.evaluate("url => window.startApp?.(url)", url):
            self.page.goto(url)

    def reset(self, address):
        """Ends the visitor's session, and clears all but the browser's caches."""
        blank, is_there = f"{address}/_stcore/health", self.page.url.startswith(f"{address}/")
        if not (is_there and self.page.evaluate("url => window.stopApp?.(url)", blank)):
            self.page.goto(blank)
        self.page.evaluate("localStorage.clear(), sessionStorage.clear()")
        self.context.clear_cookies()
        self.page.set_viewport_size(VIEWPORT)
        self.page.mouse.move(0, 0)
        self.activity.reset()
        self.script_errors.clear()
        self.requests.clear()


class Visitor:
    def __init__(self, browser, address, tab=None):
        tab = tab or Tab(browser)
        self.context, self.page, self._activity = tab.context, tab.page, tab.activity
        self.script_errors, self.requests = tab.script_errors, tab.requests
        self.sidebar = self.page.get_by_test_id("stSidebar")
        self.main = self.page.get_by_test_id("stMain")
        self.view = self.page.locator(".trace")
        self.result = self.page.locator(".result")
        self.report = self.page.locator(".report")
        tab.open(address)
        drawn = self.row("Input").or_(self.report.locator(".verdict"))
        expect(drawn.or_(self.page.locator(".blocks, .rail")).first).to_be_visible(timeout=120_000)
        self.settle()

    def outside_requests(self):
        own = ("http://localhost:", "blob:", "data:")
        return [url for url in self.requests if not url.startswith(own)]

    def settle(self):
        self._activity.wait_until_idle()

    def go_to(self, page):
        self.sidebar.get_by_test_id("stSidebarNav").get_by_role("link", name=page).click()
        self.settle()

    def press(self, name, within=None):
        (within or self.main).get_by_role("button", name=name).click()
        self.settle()

    def finding(self, code):
        return self.report.locator(f'.finding[data-code="{code}"]')

    def edit(self, part):
        self.choose("Edit", self.main.locator(".st-key-widget_section"))
        self.main.locator(".parts button").filter(has_text=part).last.click()
        self.settle()

    def row(self, stage):
        return self.view.locator(f'.row[data-stage="{stage}"]')

    def tokens(self, stage="IDs"):
        return self.row(stage).locator(".cells .token bdi")

    def passage(self):
        return self.result.get_by_role("option")

    def reload(self):
        self._activity.reset()
        self.page.reload()
        expect(self.sidebar.locator(".st-key-loaded")).to_be_visible(timeout=120_000)
        self.settle()

    def control(self, name):
        return self.view.or_(self.result).locator(f'[data-control="{name}"]')

    def editor(self, label="Text"):
        return self.main.get_by_role("textbox", name=label, exact=True)

    def choose(self, text, within=None):
        outside_views = self.page.locator(":not(.result *)")
        (within or self.main).get_by_text(text, exact=True).and_(outside_views).first.click()
        self.settle()

    def type(self, text, label="Text"):
        self.editor(label).fill(text)
        self.settle()

    def sources(self):
        return self.sidebar.get_by_test_id("stButtonGroup").locator("button")

    def enter_path(self, path):
        self.choose("Path", self.sidebar)
        self.sidebar.get_by_role("textbox").fill(str(path))
        self.sidebar.get_by_role("textbox").press("Enter")
        self.settle()

    def select(self, source, text, wait=True):
        self.choose(source, self.sidebar)
        if source == "Hub":
            self.sidebar.get_by_role("textbox").fill(text)
            self.sidebar.get_by_role("textbox").press("Enter")
        else:
            self.sidebar.get_by_role("combobox").click()
            self.sidebar.get_by_role("combobox").fill(text)
            self.page.locator("[role=option]:not(.item)").filter(has_text=text).first.click()
        if wait:
            self.settle()
            expect(self.sidebar.get_by_role("progressbar")).to_have_count(0, timeout=120_000)
            self.settle()

    def upload(self, data, name="tokenizer.json"):
        self.choose("Upload", self.sidebar)
        self._pick(self.sidebar, data, name)

    def upload_text(self, data, name="text.txt"):
        self.choose("Text file")
        self._pick(self.main, data, name)

    def upload_config(self, data):
        self.main.locator(".st-key-tokenizer_config summary").click()
        self._pick(self.main, data, "tokenizer_config.json")

    def _pick(self, within, data, name):
        data = data.encode() if isinstance(data, str) else data
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        with TemporaryDirectory() as folder:
            if len(data) > MAX_BUFFER_BYTES:
                (file := Path(folder, name)).write_bytes(data)
            with self.page.expect_response(lambda response: "upload_file" in response.url):
                within.locator("input[type=file]").set_input_files(file)
        self.settle()

    def download(self, label):
        self.settle()  # each run gives a download a new ID, and Streamlit refuses the old one
        with self.page.expect_download() as event:
            self.main.get_by_role("button", name=label).click()
        return Path(event.value.path()).read_bytes()
