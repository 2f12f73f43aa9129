"""Runs texts through transformers and the file alone, and finds the keys that make them differ."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Literal, NamedTuple

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Patch, put, remove
from tokenloupe.engine.diagnosis.folder_settings import named_tokens, settings, token_text
from tokenloupe.engine.diagnosis.probe_texts import probe_texts
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder import (
    ADDED_TOKENS_NAME,
    CONFIG_NAME,
    MODEL_CONFIG_NAME,
    SPECIAL_TOKENS_NAME,
    AutoTokenizer,
    Failure,
    ModelFolder,
    Output,
    TransformersError,
)
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.engine.schema.document import child

GENERIC_CLASS = "PreTrainedTokenizerFast"
MAX_TOKEN_PROBES = 24
SPACED_PUNCTUATION = "the cat ! It 's here , is n't it ?"

_TEXTS = ["x =  1", "the 1234", "WE'LL see\n\n  /a", SPACED_PUNCTUATION, "-------", ""]
_CONFIGS = (CONFIG_NAME, MODEL_CONFIG_NAME, SPECIAL_TOKENS_NAME, ADDED_TOKENS_NAME)
_STAGES = ("normalizer", "pre_tokenizer", "post_processor", "decoder", "model", "added_tokens")

# An absent switch is tried only on a model of these types.
_SWITCHES = {
    "clean_up_tokenization_spaces": (),
    "split_special_tokens": (),
    "fix_mistral_regex": (),
    "do_lower_case": ("WordPiece", "Unigram"),
    "strip_accents": ("WordPiece",),
    "tokenize_chinese_chars": ("WordPiece",),
    "add_prefix_space": ("BPE", "Unigram"),
    "legacy": ("BPE",),
    "add_bos_token": ("BPE",),
    "add_eos_token": (),
}

Probe = tuple[str, str | None]  # a text and its pair


class Change(NamedTuple):
    """A change to a key that transformers may read."""

    kind: Literal["switch", "tokens", "class"]
    file: str
    key: str  # "" for the whole file
    patch: Patch

    @property
    def pointer(self) -> str:
        return child("", self.key) if self.key else ""


class Difference(NamedTuple):
    probe: Probe
    alone: Output
    theirs: Output

    @property
    def is_tie(self) -> bool:
        """Whether the same tokens spell the same text, in another order."""
        a, b = self.alone, self.theirs
        return (
            a.ids != b.ids and sorted(a.ids or ()) == sorted(b.ids or ()) and _texts(a) == _texts(b)
        )

    @property
    def size(self) -> int:
        """Roughly how many IDs and characters differ. It shrinks as each cause is removed."""
        a, b = self.alone, self.theirs
        pairs = (a.ids or (), b.ids or ()), (_texts(a), _texts(b))
        counts = [(Counter(x), Counter(y)) for x, y in pairs]
        return 1 + sum((x - y).total() + (y - x).total() for x, y in counts)


def _size(differences: Sequence[Difference]) -> int:
    return sum(each.size for each in differences)


def _texts(output: Output) -> str:
    return f"{output.decoded}{output.decoded_skipping_special}"


def is_for_transformers(folder: ModelFolder) -> bool:
    """Tells whether the folder has a config, and is not already what transformers built."""
    origin = folder.origin if folder.is_as_imported else None
    if origin and not (origin.runtime == "transformers" and origin.assumptions):
        return False  # an import follows its own runtime, and the user wrote no tokenizer.json
    has_config = any(name in folder.files.contents for name in _CONFIGS)
    is_own = folder.loaded is not None and folder.loaded.loaded_by is None
    return has_config and is_own and folder.may_ask_transformers


def answer_if_any(folder: ModelFolder) -> AutoTokenizer | None:
    """Returns what transformers loads, or None if it is not to be asked or gives no answer."""
    if is_for_transformers(folder):
        with suppress(TransformersError):
            return folder.ask_transformers()
    return folder.built_by


def discarded_edits(original: ModelFolder, edited: ModelFolder) -> list[str]:
    """Returns the edited stages, as top-level pointers, that transformers builds as before.

    It is empty if transformers cannot be asked.
    """
    if not (original.loaded and is_for_transformers(edited)):
        return []
    old, new = original.document, edited.document
    if not (stages := [key for key in _STAGES if old.get(key) != new.get(key)]):
        return []
    unedited = original  # with the edited configs, which may name another class
    for name in _CONFIGS:
        if (data := edited.files.contents.get(name)) != original.files.contents.get(name):
            unedited = unedited.with_file(name, data)
    try:
        before, after = (each.as_transformers().document for each in (unedited, edited))
    except TokenizerError:
        return []
    return [f"/{key}" for key in stages if before.get(key) == after.get(key) != new.get(key)]


class TransformersProbe:
    """Compares plain calls. Saved truncation, padding and dropout have findings of their own."""

    def __init__(self, context: Context, text: str = "") -> None:
        """Raises a `TransformersError` if transformers gives no answer."""
        self.folder, self.tokenizer = context.folder, context.unlimited
        if context.value("/model/dropout"):
            patch = [put("/model/dropout", None)]
            self.folder, self.tokenizer = self.folder.patched(patch), self.tokenizer.patched(patch)
        self.context = context
        self.answer = self.folder.ask_transformers()
        self._model_type = type(context.model).__name__
        self._alone: dict[Probe, Output] = {}
        texts = [text] if text else []
        texts += [*probe_texts(context), *_TEXTS, *self._token_texts()]
        self.probes: list[Probe] = [(each, None) for each in dict.fromkeys(texts)]
        self.probes.append((context.words[0], context.words[1]))

    def texts_with(self, token: str) -> list[str]:
        a, b, _ = self.context.words
        return [f"{a} {token} {b}", f"{a}{token}{b}"]

    def _token_texts(self) -> list[str]:
        """Returns texts with the tokens that the configs name, the likeliest to differ first."""
        in_file = {each["content"]: each for each in self.context.added}
        listed = named_tokens(self.folder)

        def is_as_in_file(token: str) -> bool:
            flags = listed.get(token, {"special": True})
            return token in in_file and all(in_file[token].get(f, v) == v for f, v in flags.items())

        unlisted = [token for token in in_file if token not in listed]
        tokens = sorted(dict.fromkeys([*self.answer.special_tokens, *listed]), key=is_as_in_file)
        chosen = [*tokens[:MAX_TOKEN_PROBES], *unlisted[-MAX_TOKEN_PROBES:]]
        return [text for token in chosen if token for text in self.texts_with(token)]

    def differences(
        self, probes: Sequence[Probe], changes: Sequence[Change] = ()
    ) -> list[Difference]:
        answer = self._changed(changes).ask_transformers()
        for probe in probes:
            if probe not in self._alone:
                self._alone[probe] = Output.of(self.tokenizer, *probe)
        results = zip(probes, answer.run(probes), strict=True)
        return [Difference(p, self._alone[p], out) for p, out in results if out != self._alone[p]]

    def _changed(self, changes: Sequence[Change]) -> ModelFolder:
        folder = self.folder
        for change in changes:
            folder = folder.patched(change.patch, file=change.file)
        return folder

    def is_tie(self, difference: Difference) -> bool:
        return self._model_type == "Unigram" and difference.is_tie

    def _left_after(self, changes: Sequence[Change]) -> list[Difference] | None:
        """Returns the differences other than ties, or None if transformers refuses the changes."""
        try:
            return [d for d in self.differences(self.probes, changes) if not self.is_tie(d)]
        except TransformersError as error:
            if error.failure is not Failure.REFUSED:
                raise
            return None

    def causes(self) -> Job[tuple[list[Change], bool]]:
        """Returns the changes that bring transformers closest to the file, and if they suffice."""
        kept: list[Change] = []
        left = self._left_after(kept) or []
        candidates = [*self._switches(), *token_changes(self.folder), self._generic_class()]
        # A switch or a token may only show once the class is out of the way.
        candidates += [each for each in candidates[:-1] if self._is_present(each)]
        for number, change in enumerate(candidates):
            if any(each[:3] == change[:3] for each in kept) or not self._may_help(change, left):
                continue
            yield Progress("Asking transformers", number, len(candidates))
            after = self._left_after([*kept, change])
            if after is not None and _size(after) < _size(left):
                kept, left = [*kept, change], after
        for change in kept[:-1]:  # a later change may have made it needless
            others = [each for each in kept if each is not change]
            after = self._left_after(others)
            if after is not None and _size(after) <= _size(left):
                kept, left = others, after
        return kept, not left

    def _may_help(self, change: Change, left: Sequence[Difference]) -> bool:
        """Spares a load, which can take seconds, if the key cannot affect the texts that differ."""
        if change.kind == "switch" and change.key != "clean_up_tokenization_spaces":
            left = [each for each in left if each.alone.ids != each.theirs.ids]
        texts, a = [each.probe[0] for each in left], self.context.words[0]
        tokens = self._tokens
        if change.kind == "tokens" and change.key.endswith("_token"):
            tokens = {token_text(settings(self.folder, change.file)[change.key]) or ""}
        has_token = any(token in text for token in tokens for text in texts)
        if change.kind == "tokens":
            return has_token or "" in texts
        match change.key:
            case "add_bos_token" | "add_eos_token":
                return "" in texts
            case "add_prefix_space":
                return self.context.sentence in texts or f" {a}" in texts
            case "legacy" | "split_special_tokens":
                return has_token
        return bool(left)

    @cached_property
    def _tokens(self) -> set[str]:
        return {*self.answer.special_tokens, *named_tokens(self.folder), *self.context.added_ids}

    def _is_present(self, change: Change) -> bool:
        return not change.key or change.key in settings(self.folder, change.file)

    def _switches(self) -> Iterator[Change]:
        config = settings(self.folder, CONFIG_NAME)
        for key, model_types in _SWITCHES.items():
            values = [False, True] if self._model_type in model_types else []
            if key == "clean_up_tokenization_spaces":
                values = [False] if self.answer.loaded_by.cleans_up_spaces else []
            elif isinstance(config.get(key), bool):
                values = [not config[key]]
            for value in values:
                yield Change("switch", CONFIG_NAME, key, [put(f"/{key}", value)])

    def _generic_class(self) -> Change:
        """Writes out the class's own defaults too, or the new class would lose its EOS token."""
        config = settings(self.folder, CONFIG_NAME)
        special = {each["content"] for each in self.context.added if each["special"]}
        roles = {role: token for role, token in self.answer.roles.items() if token in special}
        defaults = {**roles, **self.answer.batch_settings}
        if defaults["padding_side"] == "right":
            del defaults["padding_side"]
        patch = [put(child("", key), value) for key, value in defaults.items() if key not in config]
        return generic_class()._replace(patch=[*generic_class().patch, *patch])


def generic_class() -> Change:
    return Change("class", CONFIG_NAME, "tokenizer_class", [put("/tokenizer_class", GENERIC_CLASS)])


def token_changes(folder: ModelFolder) -> Iterator[Change]:
    """Yields the removal of each key that names tokens."""
    for file in (CONFIG_NAME, SPECIAL_TOKENS_NAME):
        for key, value in settings(folder, file).items():
            names_tokens = key.endswith(("_token", "_special_tokens", "_tokens_decoder"))
            if names_tokens and value and not isinstance(value, bool):
                yield Change("tokens", file, key, [remove(child("", key))])
    if added := settings(folder, ADDED_TOKENS_NAME):
        yield Change("tokens", ADDED_TOKENS_NAME, "", [remove(child("", each)) for each in added])
