"""The app's downloads, which can be cancelled."""

import threading

import pytest

from support.hub import CHESS, SLOW
from tokenloupe.engine import TokenizerError
from tokenloupe.engine.folder import OnHub
from tokenloupe.engine.jobs import finish
from tokenloupe.ui.state.downloads import MAX_AT_ONCE, download


def test_a_download_gives_the_files_or_the_reason(hub):
    assert finish(download(OnHub("a/public"))).contents["tokenizer.json"] == CHESS
    with pytest.raises(TokenizerError, match="too many requests"):
        finish(download(OnHub("a/busy", anonymous=True)))


def test_a_cancelled_download_makes_room_while_the_hub_still_hangs(hub):
    hung = [download(OnHub(f"{number}/hung")) for number in range(MAX_AT_ONCE)]
    assert {next(job).task for job in hung} == {"Waiting for the Hub"}
    waiting = download(OnHub("a/public"))
    assert next(waiting).task == "Waiting for other downloads"
    hung.pop().close()
    assert finish(waiting).contents["tokenizer.json"] == CHESS
    for job in hung:
        assert next(job).task == "Waiting for the Hub"
        job.close()
    let_transfers_end(hub)


def test_closing_the_job_stops_the_transfer(hub, tmp_path):
    job = download(OnHub("a/slow"))
    assert next(each for each in job if each.done).total == len(SLOW)
    job.close()
    let_transfers_end(hub)
    assert list(tmp_path.rglob("tokenizer.json")) == []


def let_transfers_end(hub):
    hub.go_on.set()
    for thread in threading.enumerate():
        if thread.name == "download":
            thread.join()
