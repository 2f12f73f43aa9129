"""The files of a model folder that Tokenloupe reads. Weights and code are never among them."""

import re

from tokenloupe.engine.limits import TOKENIZER_FILE, SizeLimit

TOKENIZER_NAME = "tokenizer.json"
CONFIG_NAME = "tokenizer_config.json"
SPECIAL_TOKENS_NAME = "special_tokens_map.json"
ADDED_TOKENS_NAME = "added_tokens.json"
MODEL_CONFIG_NAME = "config.json"
GENERATION_CONFIG_NAME = "generation_config.json"
TEMPLATE_NAME = "chat_template.jinja"
PROCESSOR_TEMPLATE_NAME = "chat_template.json"
TEMPLATE_FOLDER = "additional_chat_templates"

SETTINGS_NAMES = (
    CONFIG_NAME,
    SPECIAL_TOKENS_NAME,
    ADDED_TOKENS_NAME,
    MODEL_CONFIG_NAME,
    GENERATION_CONFIG_NAME,
    PROCESSOR_TEMPLATE_NAME,
)
VOCABULARY_NAMES = (
    *("vocab.json", "merges.txt", "vocab.txt", "tekken.json", "tokenizer.model"),
    *("spiece.model", "sentencepiece.bpe.model", "sentencepiece.model", "spm.model"),
)
OTHER_NAMES = (*SETTINGS_NAMES, TEMPLATE_NAME, *VOCABULARY_NAMES)

UNNAMED = "the file"  # in place of the name of bytes that came without one
# What a named vocabulary file is read with.
PARTNERS = {"vocab.txt": (), "vocab.json": ("merges.txt",), "merges.txt": ("vocab.json",)}

MAX_TEMPLATES = 32
_TEMPLATE_FILE = SizeLimit(2**20, "The file is too large: the limit for a chat template is 1 MB.")
_OTHER_FILE = SizeLimit(
    30 * 2**20, f"The file is too large: the limit for a file beside {TOKENIZER_NAME} is 30 MB."
)


def template_name(file_name: str) -> str | None:
    """Returns the name of the chat template that a .jinja file holds, if it is one."""
    if file_name == TEMPLATE_NAME:
        return "default"
    match = re.fullmatch(rf"{TEMPLATE_FOLDER}/(\w[\w .-]{{0,99}})\.jinja", file_name)
    return match[1] if match else None


def is_other_file(name: str) -> bool:
    """Tells whether a file of this name is read beside the tokenizer."""
    return name in OTHER_NAMES or template_name(name) is not None


def is_standalone(name: str) -> bool:
    """Tells whether a file of this name holds a whole tokenizer in another format."""
    is_later_part = re.search(r"-(?!00001)\d{5}-of-\d{5}\.", name)
    is_tokenizer = name.endswith((".gguf", ".model", ".tiktoken")) and "mmproj" not in name
    return is_tokenizer and not is_later_part and "/" not in name


def size_limit(name: str) -> SizeLimit:
    if template_name(name):
        return _TEMPLATE_FILE
    return _OTHER_FILE if name in OTHER_NAMES else TOKENIZER_FILE
