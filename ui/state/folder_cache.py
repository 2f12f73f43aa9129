"""Loads each set of files once. Only a visitor who has the very same bytes gets the same folder."""

import hashlib
from collections.abc import Callable
from threading import Condition
from weakref import WeakKeyDictionary, WeakValueDictionary

from cachetools import LRUCache, cached

from tokenloupe.engine import ModelFolder
from tokenloupe.engine.folder import TOKENIZER_NAME, Files
from tokenloupe.ui.state import recipes

# Counted in the files' bytes. A loaded tokenizer takes about ten times as many.
CACHE_BYTES = 64 * 2**20
MIN_CACHED_BYTES = 2 * 2**20  # a small file's patterns can take as much as a large one's tables

_in_use: WeakValueDictionary[object, ModelFolder] = WeakValueDictionary()
_tokenizer_digests: WeakKeyDictionary[ModelFolder, str] = WeakKeyDictionary()


def open_files(files: Files, admit: Callable[[Files, bool], None]) -> ModelFolder:
    """`admit` is told whether the files are loaded already, and may refuse them by raising."""
    digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.contents.items()}
    key = *digests.items(), *files.unread.items(), files.repo_id, files.is_listed
    folder = _in_use.get(key)
    admit(files, folder is not None)
    folder = folder or _load(key, files)
    if folder.loaded:
        _in_use[key] = folder
    if TOKENIZER_NAME in folder.files.contents:
        _tokenizer_digests[folder] = digests[TOKENIZER_NAME]
    return folder


def tokenizer_sha256(folder: ModelFolder) -> str:
    """Returns the digest of an opened folder's tokenizer.json, or of no bytes if it has none."""
    return _tokenizer_digests.get(folder, hashlib.sha256().hexdigest())


def clear() -> None:
    _load.cache_clear()


def _weight(folder: ModelFolder) -> int:
    """A failure is too heavy to be cached, as it may have been for want of memory or time."""
    return max(folder.files.size, MIN_CACHED_BYTES) if folder.loaded else CACHE_BYTES + 1


@cached(
    LRUCache[object, ModelFolder](CACHE_BYTES, getsizeof=_weight),
    key=lambda key, _: key,
    condition=Condition(),
)
def _load(key: object, files: Files) -> ModelFolder:
    return recipes.record(ModelFolder.open(files), ModelFolder.open, files)
