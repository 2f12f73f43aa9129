"""`ModelFolder`: what was opened, whether or not its tokenizer loads."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from io import BytesIO
from os import PathLike
from typing import TYPE_CHECKING, Any
from zipfile import ZIP_DEFLATED, ZipFile

from tokenloupe.engine import gc_pause
from tokenloupe.engine.errors import Note, NoteKind, Problem, TokenizerError
from tokenloupe.engine.files import decode_file
from tokenloupe.engine.folder.auto_tokenizer import AutoTokenizer
from tokenloupe.engine.folder.chat_templates import ChatTemplate, find_templates
from tokenloupe.engine.folder.file_names import (
    CONFIG_NAME,
    SETTINGS_NAMES,
    TOKENIZER_NAME,
    UNNAMED,
    VOCABULARY_NAMES,
    is_other_file,
    is_standalone,
    template_name,
)
from tokenloupe.engine.folder.file_set import Files
from tokenloupe.engine.folder.sources import (
    TRANSFORMERS_PREFIX,
    OnDisk,
    Source,
    locate,
    read_files,
)
from tokenloupe.engine.folder.transformers_process import FolderCopy, Python, interpreter
from tokenloupe.engine.formats import Origin, pattern_patch
from tokenloupe.engine.formats.gguf_header import MAGIC
from tokenloupe.engine.formats.imported import Imported
from tokenloupe.engine.formats.table import import_files, is_other_format
from tokenloupe.engine.schema import parsing, wrong_file_kinds
from tokenloupe.engine.schema.document import Json, Number, write
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.tokenizer import Tokenizer

if TYPE_CHECKING:
    from tokenloupe.engine.chat import Chat


@dataclass(frozen=True, eq=False, repr=False)
class ModelFolder:
    """A model's tokenizer files, with the tokenizer or the problems that keep it from loading."""

    document: Json = None  # the tokenizer's JSON, or None if its file could not be parsed
    loaded: Tokenizer | None = None
    problems: Sequence[Problem] = ()
    notes: Sequence[Note] = ()
    files: Files = field(default_factory=Files)  # may lack an edited tokenizer: see `contents`
    imported: Imported | None = field(default=None, kw_only=True)  # if from another format
    built_by: AutoTokenizer | None = None  # if the tokenizer is transformers', and is not edited
    may_ask_transformers: bool = field(default=True, kw_only=True)

    @classmethod
    def open(
        cls, source: str | PathLike[str] | Source | Files | bytes | Tokenizer, python: Python = None
    ) -> ModelFolder:
        """Opens a file, a model folder, or a Hub id or URL.

        Raises if there is nothing to read. A file that does not load opens, with its `problems`.
        With `transformers:` before a name, the tokenizer is the one that transformers builds.
        """
        match source:
            case Tokenizer():
                return cls(source.document, source, notes=source.notes)
            case Files():
                return cls._parse(source)
            case bytes():
                return cls._parse(Files({TOKENIZER_NAME: source}))
            case str() if source.startswith(TRANSFORMERS_PREFIX):
                if not (name := source.removeprefix(TRANSFORMERS_PREFIX)):
                    raise TokenizerError(f"Put a path or a Hub id right after {source}")
                return cls._parse(read_files(locate(name))).through_transformers(python)
            case str():
                source = locate(source)
            case PathLike():
                source = OnDisk(source)
        if not isinstance(source, Source):
            raise TokenizerError(f"Expected a path or a Hub id, not {type(source).__name__}.")
        return cls._parse(read_files(source))

    @classmethod
    @gc_pause.loading()
    def _parse(cls, files: Files) -> ModelFolder:
        if is_other_format(data := files.contents.get(TOKENIZER_NAME, b"")):
            files = files.with_file(TOKENIZER_NAME, None).with_file(UNNAMED, data)
        try:
            if TOKENIZER_NAME not in files.contents:
                return cls._import(files)
            document, notes = parsing.parse_bytes(files.contents[TOKENIZER_NAME])
        except TokenizerError as error:
            return cls(problems=error.problems, files=files)
        return cls()._with_document(document, notes, files)

    @classmethod
    def _import(cls, files: Files) -> ModelFolder:
        if (imported := import_files(files.contents)) is None:
            for name, data in files.contents.items():
                if name in VOCABULARY_NAMES or is_standalone(name):
                    wrong_file_kinds.refuse_by_start(data)
                    raise TokenizerError(f"{name} is in no format that Tokenloupe reads.")
            raise TokenizerError(f"There is no {TOKENIZER_NAME} among these files.")
        origin = imported.origin
        notes = [Note("", each, NoteKind.IMPORTED) for each in (*origin.assumptions, *origin.notes)]
        return cls(imported=imported)._with_document(imported.document, notes, files)

    def _with_document(self, document: Json, notes: Sequence[Note], files: Files) -> ModelFolder:
        parent = self.loaded.pipeline if self.loaded else None
        loaded_by = self.loaded.loaded_by if self.loaded else None
        try:
            tokenizer = Tokenizer(document, notes, parent, loaded_by=loaded_by)
        except TokenizerError as error:
            return ModelFolder(document, None, error.problems, notes, files, imported=self.imported)
        return ModelFolder(document, tokenizer, (), tokenizer.notes, files, imported=self.imported)

    @property
    def origin(self) -> Origin | None:
        """What the tokenizer was imported from, or None if it came as a tokenizer.json."""
        if self.imported is None:
            return None
        origin, splitting = self.imported.origin, self.imported.document["pre_tokenizer"]
        is_chosen = (self.json(TOKENIZER_NAME) or {}).get("pre_tokenizer") is not splitting
        return replace(origin, assumptions=()) if origin.pattern and is_chosen else origin

    @property
    def is_as_imported(self) -> bool:
        return self.imported is not None and self.document is self.imported.document

    def other_formats(self) -> list[str]:
        """Names the files that hold a whole tokenizer in another format, besides the open one."""
        own = self.origin.files if self.origin else ()
        others = (name for name in self.files.contents if name not in own)
        return [name for name in others if name == "tekken.json" or is_standalone(name)]

    def with_pattern(self, pattern: str) -> ModelFolder:
        """Returns a tiktoken rank file's tokenizer with another splitting pattern, or its name."""
        if not (self.origin and self.origin.pattern):
            raise TokenizerError("A pattern can be chosen only for a tiktoken rank file.")
        return self.patched(pattern_patch(pattern))

    @property
    def tokenizer(self) -> Tokenizer:
        """The tokenizer, with no config applied. Raises its problems if it does not load."""
        if self.loaded is None:
            raise TokenizerError.of(self.problems)
        return self.loaded

    def json(self, name: str) -> dict[str, Json] | None:
        """Returns a JSON file, parsed, or None if it was not read. Raises if it is not JSON."""
        if name == TOKENIZER_NAME:
            return self.document if isinstance(self.document, dict) else None
        if name in self.files.contents and name not in self._objects:
            self._objects[name] = _parse_object(self.files.contents[name])
        return self._objects.get(name)

    @property
    def config(self) -> dict[str, Json] | None:
        """The parsed tokenizer_config.json, or what a GGUF holds in its place."""
        if self.imported and self.imported.config:
            return {**(self.json(CONFIG_NAME) or {}), **self.imported.config}
        return self.json(CONFIG_NAME)

    @property
    def unreadable(self) -> dict[str, str]:
        """Why each file could not be read, or if it is a config or a template, parsed."""
        return {**self.files.unread, **self._settings[1]}

    @property
    def file_names(self) -> list[str]:
        """The files that were read and are not `unreadable`, the tokenizer first."""
        has_tokenizer = self.document is not None or TOKENIZER_NAME in self.files.contents
        has_tokenizer &= self.imported is None
        others = sorted(set(self.files.contents) - {TOKENIZER_NAME} - set(self.unreadable))
        return [TOKENIZER_NAME, *others] if has_tokenizer else others

    @property
    def stored_chat_templates(self) -> list[ChatTemplate]:
        """Every chat template in the folder, including those that transformers passes over."""
        found = find_templates(self._settings[0])
        if self.imported and not found:
            inside = find_templates({CONFIG_NAME: self.imported.config})
            return [replace(each, file=self.imported.origin.files[0]) for each in inside]
        return found

    @property
    def chat_templates(self) -> dict[str, ChatTemplate]:
        """The chat templates that transformers uses, by name."""
        return {each.name: each for each in self.stored_chat_templates if each.is_used}

    def chat(
        self,
        messages: Sequence[Mapping[str, Any]],
        tools: Sequence[Mapping[str, Any]] | None = None,
        add_generation_prompt: bool = False,
        template: str | None = None,
        tokenizer: Tokenizer | None = None,
        *,
        continue_final_message: bool | str = False,
        **variables: Any,
    ) -> Chat:
        """Renders and encodes a conversation, as `apply_chat_template` does."""
        from tokenloupe.engine.chat import Chat, ChatFormat, Conversation  # it imports this module

        given: Any = messages, tools, add_generation_prompt, continue_final_message, variables
        conversation = Conversation(*given).checked()
        format = ChatFormat.of(self, template, tokenizer, has_tools=tools is not None)
        return Chat.of(format, conversation)

    @cached_property
    def _objects(self) -> dict[str, dict[str, Json]]:
        return {}

    @cached_property
    def _settings(self) -> tuple[dict[str, Json], dict[str, str]]:
        """The configs and templates that can be parsed, and the reason for each that cannot."""
        parsed: dict[str, Json] = {}
        failures = {}
        for name, data in self.files.contents.items():
            try:
                if name in SETTINGS_NAMES:
                    parsed[name] = self.json(name)
                elif template_name(name):
                    parsed[name] = decode_file(data, "UTF-8")[0]
            except TokenizerError as error:
                failures[name] = str(error)
        return parsed, failures

    def with_file(self, name: str, data: bytes | None) -> ModelFolder:
        """Returns a copy with one file replaced or added, or with None, removed."""
        if name == TOKENIZER_NAME:
            return self._parse(self.files.with_file(name, data))
        if not is_other_file(name):
            raise TokenizerError(f"{quoted(name)} is not one of a model's tokenizer files.")
        if self.is_as_imported:  # the import may depend on it
            return self._parse(self.files.with_file(name, data))
        contents = vars(self).get("contents", self.files.contents)  # to serialize only once
        return replace(self, files=replace(self.files, contents=contents).with_file(name, data))

    def with_config(self, data: bytes | None) -> ModelFolder:
        """Returns a copy with this tokenizer_config.json. None keeps the folder's own."""
        return self if data is None else self.with_file(CONFIG_NAME, data)

    def patched(
        self, patch: Iterable[Mapping[str, Any]], file: str = TOKENIZER_NAME
    ) -> ModelFolder:
        """Applies an RFC 6902 patch to a JSON file. The result need not load.

        Any other file than the tokenizer counts as `{}` if it is absent.
        """
        if file == TOKENIZER_NAME:
            document = parsing.patched(self.document, patch)
            return self._with_document(document, (), self.files.with_file(file, None))
        if not file.endswith(".json"):
            raise TokenizerError(f"{quoted(file)} is not a JSON file, so it takes no patch.")
        if file in self.files.unread:
            raise TokenizerError(f"{file} cannot be changed. {self.files.unread[file]}")
        return self.with_file(file, _file_bytes(parsing.patched(self.json(file) or {}, patch)))

    def to_str(self) -> str:
        """Returns the tokenizer's JSON, indented."""
        return write(self.document, pretty=True) + "\n"

    @cached_property
    def contents(self) -> Mapping[str, bytes]:
        """Every file that was read, as edited. One that was not edited is the same bytes."""
        if TOKENIZER_NAME in self.files.contents or self.document is None:
            return self._whole_files
        return {TOKENIZER_NAME: _file_bytes(self.document), **self._whole_files}

    @property
    def _whole_files(self) -> dict[str, bytes]:
        """Leaves out a GGUF's header, which must never be written in place of the model."""
        return {n: data for n, data in self.files.contents.items() if not data.startswith(MAGIC)}

    def to_zip(self) -> bytes:
        buffer = BytesIO()
        with ZipFile(buffer, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name, data in self.contents.items():
                archive.writestr(name, data)
        return buffer.getvalue()

    def ask_transformers(self, python: Python = None) -> AutoTokenizer:
        """Has transformers load a copy of the files. Raises a `TransformersError` if it cannot."""
        python = interpreter(python)
        if python not in self._answers:
            contents = self._whole_files if self.is_as_imported else self.contents
            copy = FolderCopy(contents, self.files.repo_id)
            self._answers[python] = AutoTokenizer.load(copy, python, self.loaded)
        return self._answers[python]

    @cached_property
    def _answers(self) -> dict[str, AutoTokenizer]:
        return {}

    def as_transformers(self, python: Python = None) -> Tokenizer:
        """Returns the tokenizer that `AutoTokenizer` makes of this folder, in `python`."""
        return self.ask_transformers(python).tokenizer

    def through_transformers(self, python: Python = None) -> ModelFolder:
        """Returns the folder with `as_transformers()` in place of its tokenizer."""
        answer, others = self.ask_transformers(python), self.files.with_file(TOKENIZER_NAME, None)
        tokenizer = answer.tokenizer
        return ModelFolder(tokenizer.document, tokenizer, (), tokenizer.notes, others, answer)


def _parse_object(data: bytes) -> dict[str, Json]:
    try:
        return parsing.parse_object(data)
    except TokenizerError:
        # transformers reads these files with Python's json, which also takes Infinity and NaN.
        with suppress(ValueError, RecursionError):
            document = json.loads(data, parse_float=Number, parse_constant=Number)
            if isinstance(document, dict) and (b"Infinity" in data or b"NaN" in data):
                return document
        raise


def _file_bytes(document: Json) -> bytes:
    return (write(document, pretty=True) + "\n").encode(errors="backslashreplace")
