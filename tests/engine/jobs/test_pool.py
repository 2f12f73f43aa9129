"""The pool of worker processes. Workers import this module to find the functions below."""

import mmap
import os
import pickle
import signal
import subprocess
import sys
import time
from concurrent.futures import wait
from functools import partial
from itertools import count
from operator import getitem
from pathlib import Path
from uuid import uuid4

import pytest

from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.jobs import Computed, Pool, Progress, Shared, finish
from tokenloupe.engine.jobs.worker import MAX_HELD
from tokenloupe.engine.limits import OUT_OF_MEMORY, SERVER_IS_FULL, WORKERS

posix = pytest.mark.skipif(sys.platform == "win32", reason="sends signals")


@pytest.fixture(scope="module")
def pool():
    with Pool(2, is_background=True) as pool:
        yield pool


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True).stdout
    return state.strip()[:1] not in (b"", b"Z")


class Counted:
    """Counts how often it is pickled."""

    def __init__(self, name):
        self.name, self.pickled = name, 0

    def __reduce__(self):
        self.pickled += 1
        return Counted, (self.name,)


def names(*handles):
    return [each.get().name for each in handles]


def hang(path):
    path.write_text(str(os.getpid()))
    time.sleep(600)


def fill_memory(megabytes, seconds):
    block = b"x" * megabytes * 2**20
    time.sleep(seconds)
    return len(block)


def reserve_memory():
    with mmap.mmap(-1, 8 * 2**30):
        time.sleep(0.2)
    return True


def stamp():
    return os.getpid(), uuid4()


def steps(total):
    for done in range(total):
        yield Progress(str(os.getpid()), done, total)
        time.sleep(0.06)
    return "done"


def test_results_come_in_order_and_the_input_is_read_lazily(pool):
    numbers = count()
    squares = pool.map_ordered(pow, ((number, 2) for number in numbers))
    assert [next(squares) for _ in range(20)] == [number**2 for number in range(20)]
    squares.close()
    assert next(numbers) <= 20 + 2 * pool.workers
    assert list(pool.map_ordered(pow, [(2, 3), (3, 2)])) == [8, 9]


def test_a_shared_value_is_sent_once(pool):
    value = Counted("x" * 1000)
    assert len(pickle.dumps(Shared(value))) < 100
    for _ in range(5):
        assert pool.submit(names, Shared(value)).result() == [value.name]
    assert value.pickled == 1


def test_a_worker_keeps_few_values_but_all_that_a_call_needs():
    first, *others = (Shared(Counted(number)) for number in range(MAX_HELD + 3))
    with Pool(1, is_background=True) as pool:
        for handles in ([first], others, others, [first]):
            assert pool.submit(names, *handles).result() == names(*handles)
    assert [each.get().pickled for each in (first, *others)] == [2] + [1] * len(others)


def test_an_error_crosses_intact(pool):
    text = '{"normalizer": {"type": "NFX"}, "decoder": 3}'
    with pytest.raises(TokenizerError) as expected:
        Tokenizer.from_str(text)
    assert pool.submit(Tokenizer.from_str, text).exception().problems == expected.value.problems


@posix
@pytest.mark.parametrize(
    ("call", "message"),
    [
        ((os._exit, 3), "ended unexpectedly, with exit status 3"),
        ((signal.raise_signal, 9), "was killed, perhaps by the system"),
        ((signal.raise_signal, 15), "with signal 15"),
        ((bytearray, 2**60), OUT_OF_MEMORY),
    ],
)
def test_a_dead_worker_gives_a_message_and_is_replaced(pool, call, message):
    with pytest.raises(TokenizerError, match=message):
        pool.submit(*call).result()
    assert pool.submit(abs, -1).result() == 1


@posix
def test_the_cap_is_on_memory_that_is_really_used(monkeypatch):
    monkeypatch.setattr(WORKERS, "bytes_each", 250 * 2**20)
    with Pool(1, is_background=True) as pool:
        assert pool.submit(reserve_memory).result()
        with pytest.raises(TokenizerError, match="more than 250 MB of memory"):
            pool.submit(fill_memory, 250, 600).result()


@pytest.mark.slow
@posix
def test_over_the_total_idle_workers_stop_first_and_then_the_largest(monkeypatch):
    monkeypatch.setattr(WORKERS, "bytes_in_all", 400 * 2**20)
    with Pool(1, is_background=True) as idle, Pool(1, is_background=True) as busy:
        idle.submit(fill_memory, 200, 0.2).result()
        pid = idle.submit(os.getpid).result()
        assert busy.submit(fill_memory, 200, 0.5).result() == 200 * 2**20
        assert not is_running(pid)
        with pytest.raises(TokenizerError, match=SERVER_IS_FULL):
            busy.submit(fill_memory, 400, 600).result()


def test_a_computed_value_stays_in_its_worker_and_is_made_again_if_lost():
    with Pool(1, is_background=True) as pool:
        value = Computed(stamp, pool)
        pid, first = value.apply(list)
        assert pid != os.getpid()
        assert value.apply(getitem, 1) == first
        pool.close()
        assert value.apply(getitem, 1) != first
    assert Computed(stamp).apply(getitem, 0) == os.getpid()


def test_a_shared_value_in_a_result_is_the_callers_own(pool):
    value = Counted("x")
    assert pool.submit(Shared.get, Shared(value)).result() is value


@posix
def test_an_idle_worker_that_dies_harms_no_call(pool):
    os.kill(pool.submit(os.getpid).result(), 9)
    until(lambda: not all(worker.is_alive for worker in pool._idle))
    assert pool.submit(abs, -1).result() == 1


class FatalToFree:
    def __init__(self):
        self.parent = os.getpid()

    def __del__(self):
        if os.getpid() != self.parent:
            time.sleep(0.1)  # until the parent knows that the worker is at work
            os._exit(1)


def test_a_worker_that_dies_while_it_frees_a_value_harms_no_call():
    with Pool(1, is_background=True) as pool:
        kept = Shared(Counted("kept"))
        pool.submit(names, kept).result()
        pool.submit(id, Shared(FatalToFree())).result()
        until(lambda: not pool._threads)
        pool.submit(abs, 0).result()  # the worker is told to free it after this call
        until(lambda: not pool._idle[0].is_alive)
        assert pool.submit(names, kept).result() == ["kept"]


@posix
def test_ctrl_c_is_ignored(pool):
    assert pool.submit(signal.raise_signal, signal.SIGINT).result() is None


@posix
def test_cancel_stops_the_worker(pool, tmp_path):
    future = pool.submit(hang, path := tmp_path / "pid")
    until(lambda: path.exists() and path.read_text())
    assert future.cancel()
    assert wait([future], 60).done
    assert not is_running(int(path.read_text()))


def test_a_job_reports_its_progress(pool):
    assert finish(pool.run_job(partial(steps, 2))) == "done"
    job = pool.run_job(partial(steps, 10**6))
    progress = next(each for each in job if each.done)
    assert progress.total == 10**6
    job.close()
    assert pool.submit(os.getpid).result() == int(progress.task)  # it stopped without being killed


def test_long_jobs_do_not_hold_up_calls(pool):
    jobs = [pool.run_job(partial(steps, 10**6)) for _ in range(pool.workers)]
    assert all(any(each.total for each in job) for job in jobs)
    assert pool.submit(abs, -1).result(60) == 1
    for job in jobs:
        job.close()


@posix
def test_idle_workers_stop(pool):
    pid = pool.submit(os.getpid).result()
    pool.stop_idle()
    assert not is_running(pid)


SCRIPT = """
import operator, os, sys
from tokenloupe.engine.jobs import Pool, Shared
print("started", flush=True)
forks = sys.argv[1] == "fork"
shared = Shared((lambda: 0) if forks else 0)  # a lambda cannot be pickled
pool = Pool(2, is_background=not forks)
assert pool.submit(bool, shared).result() and pool.submit(Shared.get, Shared(5)).result() == 5
print(pool.submit(os.getpid).result(), flush=True)
pool.submit(__import__("time").sleep, 600)
if sys.argv[2] == "killed":
    os.kill(os.getpid(), 9)
pool.submit(abs, 0)  # this starts a second worker while the script exits
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.parametrize("case", ["fork killed", "server killed", "spawn exits"])
def test_workers_run_no_script_and_end_with_their_parent(case, tmp_path):
    (script := Path(tmp_path, "scripts", "main.py")).parent.mkdir()
    script.write_text(SCRIPT)
    (tmp_path / "pebble.py").write_text("print('imported from the current folder')")
    command = [sys.executable, script, *case.split()]
    (long_path := tmp_path / ("x" * 100)).mkdir()
    env = os.environ | ({"TMPDIR": str(long_path)} if "spawn" in case else {})
    ended = subprocess.run(
        command, capture_output=True, text=True, cwd=tmp_path, env=env, timeout=120
    )
    started, pid = ended.stdout.splitlines()
    assert started == "started"
    assert "Traceback" not in ended.stderr
    until(lambda: not is_running(pid))
