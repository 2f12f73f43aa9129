"""Tells workers how to rebuild an open folder from its files and edits.

Pickling a large tokenizer would hold up every visitor, and again after each edit. A worker that
makes the edits itself also keeps what it has cached for the parts that they leave alone.
"""

from collections.abc import Callable
from threading import Lock
from typing import TypeVar
from weakref import WeakKeyDictionary

from tokenloupe.engine import ModelFolder, Tokenizer
from tokenloupe.engine.jobs import Recipe, share_instances

T = TypeVar("T", ModelFolder, Tokenizer)

_recipes: WeakKeyDictionary[ModelFolder | Tokenizer, Recipe] = WeakKeyDictionary()
_lock = Lock()


def record(value: T, function: Callable[..., T], *args: object) -> T:
    """Records that `function(*args)` gives an equal of the value, and returns the value."""
    if not any(each is value for each in args):
        with _lock:
            _recipes[value] = Recipe(function, *args)
    return value


def _of_tokenizer(tokenizer: Tokenizer) -> Recipe | None:
    with _lock:
        folders = [each for each in _recipes if isinstance(each, ModelFolder)]
    folder = next((each for each in folders if each.loaded is tokenizer), None)
    return Recipe(getattr, folder, "loaded") if folder else _recipes.get(tokenizer)


share_instances(ModelFolder, _recipes.get)
share_instances(Tokenizer, _of_tokenizer)
