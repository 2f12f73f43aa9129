"""Opens a model's tokenizer files from disk, an upload or the Hub, and asks transformers."""

from tokenloupe.engine.folder.auto_tokenizer import AutoTokenizer, Output
from tokenloupe.engine.folder.chat_templates import ChatTemplate
from tokenloupe.engine.folder.file_names import (
    ADDED_TOKENS_NAME,
    CONFIG_NAME,
    GENERATION_CONFIG_NAME,
    MODEL_CONFIG_NAME,
    OTHER_NAMES,
    PROCESSOR_TEMPLATE_NAME,
    SPECIAL_TOKENS_NAME,
    TOKENIZER_NAME,
    VOCABULARY_NAMES,
)
from tokenloupe.engine.folder.file_set import Files
from tokenloupe.engine.folder.hub import Cancelled, OnHub
from tokenloupe.engine.folder.hub_cache import cache_folder
from tokenloupe.engine.folder.model_folder import ModelFolder
from tokenloupe.engine.folder.sources import (
    TRANSFORMERS_PREFIX,
    OnDisk,
    Source,
    locate,
    read_files,
    short_name,
)
from tokenloupe.engine.folder.transformers_process import (
    Failure,
    TransformersError,
    default_python,
    interpreter,
    transformers_version,
)

__all__ = [
    "ADDED_TOKENS_NAME",
    "CONFIG_NAME",
    "GENERATION_CONFIG_NAME",
    "MODEL_CONFIG_NAME",
    "OTHER_NAMES",
    "PROCESSOR_TEMPLATE_NAME",
    "SPECIAL_TOKENS_NAME",
    "TOKENIZER_NAME",
    "TRANSFORMERS_PREFIX",
    "VOCABULARY_NAMES",
    "AutoTokenizer",
    "Cancelled",
    "ChatTemplate",
    "Failure",
    "Files",
    "ModelFolder",
    "OnDisk",
    "OnHub",
    "Output",
    "Source",
    "TransformersError",
    "cache_folder",
    "default_python",
    "interpreter",
    "locate",
    "read_files",
    "short_name",
    "transformers_version",
]
