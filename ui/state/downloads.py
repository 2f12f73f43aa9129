"""Hub downloads. Each runs in a thread, so that waiting for the Hub holds up nothing else."""

from concurrent.futures import Future, wait
from threading import Condition, Lock, Semaphore, Thread

from cachetools import TTLCache, cached

from tokenloupe.engine.folder import Cancelled, Files, OnHub, read_files
from tokenloupe.engine.jobs import Job, Progress

MAX_AT_ONCE = 4  # which also bounds the memory that visitors can take
CACHE_BYTES = 100 * 2**20
CACHE_SECONDS = 600
POLL_SECONDS = 0.02

_slots = Semaphore(MAX_AT_ONCE)


def download(source: OnHub) -> Job[Files]:
    """Downloads a model's files, with progress in bytes. Closing the job cancels the transfer."""
    while not _slots.acquire(timeout=POLL_SECONDS):
        yield Progress("Waiting for other downloads", 0, 0)
    transfer = _Transfer(source)
    try:
        Thread(target=transfer.run, name="download", daemon=True).start()
        while not wait([transfer.files], POLL_SECONDS).done:
            yield transfer.progress
        return transfer.files.result()
    finally:
        transfer.stop()


class _Transfer:
    def __init__(self, source: OnHub) -> None:
        self.source = source
        self.files: Future[Files] = Future()
        self.progress = Progress("Waiting for the Hub", 0, 0)
        self._stopped = Lock()  # taken by whoever stops it first

    def run(self) -> None:
        read = _read_public if self.source.anonymous else read_files
        try:
            self.files.set_result(read(self.source, self._advance))
        except Exception as error:
            self.files.set_exception(error)
        finally:
            self.stop()

    def stop(self) -> None:
        """Frees the slot now. The thread ends at its next byte, or when its request times out."""
        if self._stopped.acquire(blocking=False):
            _slots.release()

    def _advance(self, received: int, size: int) -> None:
        if self._stopped.locked():
            raise Cancelled
        if not received:  # the files beside the tokenizer only ask whether to go on
            return
        amount = f": {received / 2**20:.1f} of {size / 2**20:.1f} MB" if size else ""
        self.progress = Progress(f"Downloading{amount}", received, size)


# A class opens the same few models, and the Hub limits how often one address may ask.
_read_public = cached(
    TTLCache[OnHub, Files](CACHE_BYTES, CACHE_SECONDS, getsizeof=lambda files: files.size + 1000),
    key=lambda source, _: source,
    condition=Condition(),
)(read_files)
