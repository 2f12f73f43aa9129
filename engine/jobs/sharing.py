"""Sends a large value to each worker once, however many calls use it."""

from __future__ import annotations

import pickle
from collections.abc import Callable, Iterable
from contextlib import suppress
from io import BytesIO
from threading import Lock
from typing import Any, Generic, NamedTuple, TypeVar
from uuid import uuid4
from weakref import WeakValueDictionary, finalize

T = TypeVar("T")

MAX_ATTEMPTS = 5

handles: WeakValueDictionary[int, Shared[Any]] = WeakValueDictionary()
_keys: dict[int, int] = {}  # by the id() of a value, for as long as the value lives
_lock = Lock()


class Shared(Generic[T]):
    """A handle that pickles to a few bytes. Its value must not change."""

    key: int
    _value: T

    def __new__(cls, value: T) -> Shared[T]:
        with _lock:
            return handle(_key_of(value), value)

    def get(self) -> T:
        return self._value

    def __reduce__(self) -> tuple[object, ...]:
        return _find, (self.key,)


def handle(key: int, value: T) -> Shared[T]:
    new: Shared[T] = object.__new__(Shared)
    new.key, new._value = key, value
    return handles.setdefault(key, new)


def living_keys() -> set[int]:
    """Returns the keys that a later call may still use."""
    with _lock:
        return {*handles, *_keys.copy().values()}


def _key_of(value: object) -> int:
    if id(value) in _keys:
        return _keys[id(value)]
    key = uuid4().int
    with suppress(TypeError):  # a list, say, has no weak references, so it gets a key per handle
        finalize(value, _keys.pop, id(value), None).atexit = False
        _keys[id(value)] = key
    return key


def _find(key: int) -> Shared[Any]:
    return handles[key]


def _value(key: int) -> Any:
    return handles[key].get()


class Recipe:
    """Pickles as a call, so it unpickles as that call's result."""

    def __init__(self, function: Callable[..., object], *args: object) -> None:
        self._call = function, args

    def __reduce__(self) -> tuple[object, ...]:
        return self._call


_recipe_finders: dict[type, Callable[[Any], Recipe | None]] = {}


def share_instances(kind: type[T], find_recipe: Callable[[T], Recipe | None]) -> None:
    """Treats every argument of this type as `Shared`. One with a recipe is rebuilt, not copied."""
    _recipe_finders[kind] = find_recipe


class Pickled(NamedTuple):
    data: bytes
    needs: list[Shared[Any]]  # the handles in it

    @property
    def keys(self) -> list[int]:
        return [each.key for each in self.needs]


class _Pickler(pickle.Pickler):
    needs: dict[int, Shared[Any]]
    find_handle: Callable[[object], Shared[Any] | None]

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, Shared):
            self.needs[value.key] = value
        elif shared := self.find_handle(value):
            self.needs[shared.key] = shared
            return _value, (shared.key,)
        return NotImplemented


def pickle_call(call: object) -> Pickled:
    return _pickle(call, lambda value: Shared(value) if type(value) in _recipe_finders else None)


def pickle_value(shared: Shared[Any]) -> Pickled:
    value = shared.get()
    if type(value) not in _recipe_finders:
        return pickle_call(value)
    recipe = _recipe_finders[type(value)](value)
    return pickle_call(recipe) if recipe else _pickle(value, lambda _: None)


def pickle_result(result: object, keys: Iterable[int]) -> bytes:
    """Pickles a result so that the shared arguments in it unpickle as the caller's own."""
    by_id = {id(handles[key].get()): handles[key] for key in keys}
    return _pickle(result, lambda value: by_id.get(id(value))).data


def _pickle(value: object, find_handle: Callable[[object], Shared[Any] | None]) -> Pickled:
    def attempt() -> Pickled:
        pickler = _Pickler(buffer := BytesIO(), pickle.HIGHEST_PROTOCOL)
        pickler.needs, pickler.find_handle = {}, find_handle
        pickler.dump(value)
        return Pickled(buffer.getvalue(), list(pickler.needs.values()))

    for _ in range(MAX_ATTEMPTS - 1):
        with suppress(RuntimeError):  # another thread added to a cache inside the value
            return attempt()
    return attempt()
