"""Pauses Python's garbage collector during work that creates many objects and no cycles."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

MANY_OBJECTS = 50_000


@contextmanager
def paused() -> Iterator[None]:
    """Disables the collector, whose scans of a large vocabulary take a third of the load time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def loading() -> Iterator[None]:
    """Pauses the collector, and spares a large result the scans of young generations."""
    with paused():
        before = gc.get_count()[0]
        yield
        # Counting the frozen objects walks them all, so it comes last.
        if gc.get_count()[0] - before > MANY_OBJECTS and not gc.get_freeze_count():
            gc.freeze()
            gc.unfreeze()  # which puts them in the oldest generation
