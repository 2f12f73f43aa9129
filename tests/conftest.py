"""Fixtures for the tests that need the Hub or a browser. In CI, a missing one is a failure."""

import gc
import os
from collections import Counter
from functools import cache
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from playwright.sync_api import sync_playwright

os.environ["RUST_BACKTRACE"] = "0"  # the library panics often here, and backtraces are slow
# Each core has a worker already, and these libraries' idle threads spin.
os.environ |= {"OPENBLAS_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
gc.set_threshold(100_000)  # loading a vocabulary would set off hundreds of collections
pytest.register_assert_rewrite("support")

from support.browser import V8_FLAGS, Tab, Visitor  # noqa: E402
from support.length import IS_LONG  # noqa: E402
from tokenloupe.scripts import serving  # noqa: E402

QUICK_STRIDE = 7  # a prime, so that the sample takes each value of a second parameter


def pytest_configure(config):
    meaning = f"a table of cases, of which `make test-quick` runs one in {QUICK_STRIDE}"
    config.addinivalue_line("markers", f"mostly_slow: {meaning}")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    counts = Counter()
    for item in items:
        if item.get_closest_marker("mostly_slow"):
            if counts[item.function] % QUICK_STRIDE:
                item.add_marker("slow")
            counts[item.function] += 1


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("TOKENLOUPE_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip here: {report.longrepr}"
    return report


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk every imported module and every test


def pytest_terminal_summary(terminalreporter):
    """Prints what tests have counted with `record_property("report", text)`."""
    for test in terminalreporter.getreports("passed"):
        for name, text in test.user_properties:
            if name == "report":
                terminalreporter.section(test.head_line)
                terminalreporter.line(text)


@pytest.fixture(scope="session")
def hub_file():
    @cache
    def download(repo_id):
        try:
            return Path(hf_hub_download(repo_id, "tokenizer.json"))
        except Exception as error:
            pytest.skip(f"{repo_id} cannot be downloaded: {type(error).__name__}")

    return download


@pytest.fixture(scope="session")
def browser():
    if not serving.find_chromium():
        pytest.skip("Chromium is not on PATH; install it, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield serving.launch(playwright, V8_FLAGS)


@pytest.fixture(scope="session")
def address(browser):
    with serving.server() as url:
        yield url


@pytest.fixture(scope="session")
def shared_tab(browser):
    return Tab(browser, restarts=not IS_LONG)


@pytest.fixture
def tab(shared_tab, address):
    yield shared_tab
    shared_tab.reset(address)


@pytest.fixture
def visitor(browser, address, tab):
    result = Visitor(browser, address, tab)
    yield result
    assert result.script_errors == []
    assert result.outside_requests() == []


@pytest.fixture(autouse=True)
def close_new_contexts(request):
    """A page that a test leaves open would keep polling its server during later tests."""
    if "browser" not in request.fixturenames:
        yield
        return
    browser, shared_tab = map(request.getfixturevalue, ["browser", "shared_tab"])
    yield
    for context in browser.contexts:
        if context is not shared_tab.context:
            context.close()
