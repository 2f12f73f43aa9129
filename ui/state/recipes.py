"""Tells workers how to rebuild an open folder from its files and edits.

Pickling a large tokenizer would hold up every visitor, and again after each edit. A worker that
makes the edits itself also keeps what it has cached for the parts that they leave alone.
"""

from collections.abc import Callable
from threading import Lock
from weakref import WeakKeyDictionary

from tokenloupe.engine import ModelFolder, Tokenizer
from tokenloupe.engine.jobs import PRELOADED, Recipe, share_instances

_recipes: WeakKeyDictionary[ModelFolder, Recipe] = WeakKeyDictionary()
_lock = Lock()


def record(folder: ModelFolder, function: Callable[..., ModelFolder], *args: object) -> ModelFolder:
    """Records that `function(*args)` gives a folder equal to this one, and returns the folder."""
    if not any(each is folder for each in args):
        with _lock:
            _recipes[folder] = Recipe(function, *args)
    return folder


def _of_tokenizer(tokenizer: Tokenizer) -> Recipe | None:
    with _lock:
        folder = next((each for each in _recipes if each.loaded is tokenizer), None)
    return folder and Recipe(getattr, folder, "loaded")


PRELOADED.append("tokenloupe.ui.state.edits")
share_instances(ModelFolder, _recipes.get)
share_instances(Tokenizer, _of_tokenizer)
