"""Opens a tokenizer from a file, a model folder, an upload or the Hub."""

from tokenloupe.engine.folder.file_names import CONFIG_NAME, TOKENIZER_NAME
from tokenloupe.engine.folder.hub import Cancelled, OnHub, OnProgress, cache_folder
from tokenloupe.engine.folder.model_folder import ModelFolder
from tokenloupe.engine.folder.sources import Files, OnDisk, Source, locate, read_files, short_name

__all__ = [
    "CONFIG_NAME",
    "TOKENIZER_NAME",
    "Cancelled",
    "Files",
    "ModelFolder",
    "OnDisk",
    "OnHub",
    "OnProgress",
    "Source",
    "cache_folder",
    "locate",
    "read_files",
    "short_name",
]
