"""Sends a large value to each worker once, however many calls use it."""

from __future__ import annotations

import pickle
from contextlib import suppress
from io import BytesIO
from itertools import count
from typing import Any, Generic, NamedTuple, TypeVar
from weakref import WeakValueDictionary, finalize

T = TypeVar("T")

_new_keys = count()
_keys: dict[int, int] = {}  # by the id() of a value, for as long as the value lives
handles: WeakValueDictionary[int, Shared[Any]] = WeakValueDictionary()


class Shared(Generic[T]):
    """A handle that pickles to a few bytes. Its value must not change."""

    def __init__(self, value: T, key: int | None = None) -> None:
        self._value = value
        self.key = _key_of(value) if key is None else key
        handles[self.key] = self

    def get(self) -> T:
        return self._value

    def __reduce__(self) -> tuple[object, ...]:
        handles[self.key] = self  # a later handle of the same value may have come and gone
        return _find, (self.key,)


def _key_of(value: object) -> int:
    if id(value) in _keys:
        return _keys[id(value)]
    key = next(_new_keys)
    with suppress(TypeError):  # a list, say, has no weak references, so it gets a key per handle
        finalize(value, _keys.pop, id(value), None).atexit = False
        _keys[id(value)] = key
    return key


def _find(key: int) -> Shared[Any]:
    return handles[key]


class Pickled(NamedTuple):
    data: bytes
    needs: list[Shared[Any]]  # the handles in it


class _Pickler(pickle.Pickler):
    needs: dict[int, Shared[Any]]

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Shared):
            self.needs[value.key] = value
        return NotImplemented


def dumps(value: object) -> Pickled:
    pickler = _Pickler(buffer := BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.needs = {}
    pickler.dump(value)
    return Pickled(buffer.getvalue(), list(pickler.needs.values()))
