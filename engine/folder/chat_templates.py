"""Finds a folder's chat templates, wherever they are stored."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tokenloupe.engine.folder.file_names import CONFIG_NAME, PROCESSOR_TEMPLATE_NAME, template_name
from tokenloupe.engine.schema.document import Json, child


@dataclass(frozen=True)
class ChatTemplate:
    name: str  # "default", or such as "tool_use"
    source: str
    file: str
    pointer: str  # "" in a .jinja file
    is_used: bool  # by AutoTokenizer


def find_templates(parsed: Mapping[str, Json]) -> list[ChatTemplate]:
    """`parsed` has the text of each .jinja file, and the object of each JSON file.

    Any .jinja file replaces all the config's templates. Only processors read chat_template.json.
    """
    found = [
        ChatTemplate(name, source, file, "", is_used=True)
        for file, source in parsed.items()
        if (name := template_name(file))
    ]
    for file, is_used in ((CONFIG_NAME, not found), (PROCESSOR_TEMPLATE_NAME, False)):
        for name, source, pointer in _entries(parsed.get(file, {}).get("chat_template")):
            if isinstance(name, str) and isinstance(source, str):
                found.append(ChatTemplate(name, source, file, pointer, is_used))
    return found


def _entries(value: Json) -> Iterator[tuple[Json, Json, str]]:
    pointer = "/chat_template"
    if isinstance(value, list):
        for index, entry in enumerate(value):
            if isinstance(entry, dict):
                yield entry.get("name"), entry.get("template"), f"{pointer}/{index}/template"
    elif isinstance(value, dict):
        yield from ((name, source, child(pointer, name)) for name, source in value.items())
    else:
        yield "default", value, pointer
