"""Post-processors: the IDs that they put in, and what they do to the text's own tokens."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, put, remove, swap
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.schema.document import Json, child
from tokenloupe.engine.stages import post_processors, pre_tokenizers
from tokenloupe.engine.stages.post_processors import SpecialSlot, TemplateProcessing, TextSlot
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.wording import and_more

WRONG_ID = Code(
    "template-id", "error", "The post-processor or padding puts in an ID that is not its token's."
)
LEAVES_OUT = Code("template-drops-text", "warning", "A template leaves a text out, or repeats it.")
NOT_ADDED = Code(
    "special-tokens-not-added", "warning", "[CLS] and [SEP] exist, but are not put in."
)
NO_START = Code("start-token-not-added", "note", "<s> exists, but is not put in.")
DOUBLED = Code(
    "special-token-doubled", "warning", "The text has a token that the template puts in as well."
)
TRIMMED = Code("offsets-overtrimmed", "warning", "The first token's offsets miss a character.")


class Insertion(NamedTuple):
    pointer: str
    id: int
    token: str | None  # None where the file gives the ID alone


def wrong_ids(subject: Subject) -> Iterator[Finding]:
    tokenizer, wrong = subject.tokenizer, []
    for each in dict.fromkeys(_insertions(subject)):
        actual = tokenizer.id_to_token(each.id)
        due = None if each.token is None else tokenizer.token_to_id(each.token)
        if actual is None or (each.token not in (None, actual) and due != each.id):
            wrong.append((each, actual, due))
    for stage in ("/post_processor", "/padding"):
        if group := [case for case in wrong if case[0].pointer.startswith(stage)]:
            first, actual, due = group[0]
            meaning = "stands for no token" if actual is None else f"decodes as {quoted(actual)}"
            purpose = "" if first.token is None else f" for {quoted(first.token)}"
            truth = "" if due is None else f", where it is {due:,}"
            message = (
                f"The ID {first.id:,} is put in{purpose}, but it {meaning}. This component has its "
                f"own copy of the ID, which is never checked against the vocabulary{truth}."
            ) + and_more(group, "ID")
            patch = [swap(each.pointer, due) for each, _, due in group]
            fix = Fix("Use the vocabulary's IDs.", patch, True)
            can_fix = all(due is not None for _, _, due in group)
            pointers = (each.pointer for each, _, _ in group)
            yield WRONG_ID.at(pointers, message, subject.sentence, fix if can_fix else None)


def _insertions(subject: Subject) -> Iterator[Insertion]:
    for placed in subject.pipeline.post_processors:
        pointer, value = placed.label.pointer, subject.value(placed.label.pointer)
        if placed.label.type in ("BertProcessing", "RobertaProcessing"):
            for key in ("cls", "sep"):
                yield Insertion(f"{pointer}/{key}/1", int(value[key][1]), value[key][0])
        elif isinstance(placed.component, TemplateProcessing):
            for key in ("single", "pair"):
                for index, item in enumerate(value[key]):
                    yield from _of_item(item, f"{pointer}/{key}/{index}", value, pointer)
    for pad in subject.pipeline.padding:
        yield Insertion(
            "/padding/pad_id", pad.component.pad_id, subject.value("/padding/pad_token")
        )


def _of_item(item: Json, at: str, template: Json, pointer: str) -> Iterator[Insertion]:
    tokens: Json = None
    if "seq" not in item and "ids" not in item and "SpecialToken" in item:
        name = item["SpecialToken"]["id"]
        item, at = (
            template["special_tokens"].get(name, {}),
            child(f"{pointer}/special_tokens", name),
        )
        tokens = item.get("tokens")
    for index, number in enumerate(() if "seq" in item else item.get("ids", ())):
        token = tokens[index] if isinstance(tokens, list) and index < len(tokens) else None
        yield Insertion(f"{at}/ids/{index}", int(number), token if isinstance(token, str) else None)


def texts_left_out(subject: Subject) -> Iterator[Finding]:
    faults = {}
    for placed in subject.pipeline.post_processors:
        if isinstance(template := placed.component, TemplateProcessing) and subject.is_layout_1:
            for key, slots, due in (
                ("single", template.single, "A"),
                ("pair", template.pair, "AB"),
            ):
                texts = ["AB"[slot.sequence] for slot in slots if isinstance(slot, TextSlot)]
                for letter in due:
                    if texts.count(letter) != 1:
                        faults[f"{placed.label.pointer}/{key}"] = key, letter, texts.count(letter)
    if faults:
        key, letter, times = next(iter(faults.values()))
        which = "The text" if key == "single" else f"Text {letter} of a pair"
        effect = f"comes out {times} times" if times else "is left out of the encoding"
        message = f"{which} {effect}: that is how the {key} template lists {letter}."
        yield LEAVES_OUT.at(faults, message + and_more(faults, "template"), subject.sentence)


def never_added(subject: Subject) -> Iterator[Finding]:
    pipeline = subject.pipeline
    if any(each.component.special_count(False) for each in pipeline.post_processors):
        return
    added, can_fix = pipeline.added.ids, not pipeline.post_processors
    for code, names in ((NOT_ADDED, ("[CLS]", "[SEP]")), (NO_START, ("<s>", "</s>"))):
        if all(name in added for name in names):
            message = (
                f"No {names[0]} or {names[1]} is put round a text. Listing them as added tokens "
                "does not insert them: that takes a post-processor."
            )
            cls, sep = ([name, added[name]] for name in names)
            processor = {"type": "BertProcessing", "cls": cls, "sep": sep}
            words = f"Add one that puts {names[0]} first and {names[1]} last."
            fix = Fix(words, [put("/post_processor", processor)], True) if can_fix else None
            yield code.at("/post_processor", message, subject.sentence, fix)
            return


def trimming(subject: Subject) -> Iterator[Finding]:
    cutters = (each.component for each in subject.pipeline.pre_tokenizers)
    if not any(isinstance(c, pre_tokenizers.ByteLevel) and c.add_prefix_space for c in cutters):
        return
    for placed in subject.pipeline.post_processors:
        processor = placed.component
        if not isinstance(processor, post_processors.ByteLevel | post_processors.RobertaProcessing):
            continue
        if processor.trim_offsets and not processor.add_prefix_space:
            pointer = f"{placed.label.pointer}/add_prefix_space"
            message = (
                "The first token's offsets leave out its first character. The pre-tokenizer adds "
                "a space, but the post-processor is not told so, and trims a real character."
            )
            fix = Fix("Switch it on here too.", [swap(pointer, True)])
            yield TRIMMED.at(pointer, message, subject.sentence, fix)


def doubled(subject: Subject, trace: Trace) -> Iterator[Finding]:
    if trace.encoding is None:
        return
    tokens = zip(trace.encoding.ids, trace.encoding.kinds, strict=True)
    for (first_id, first), (second_id, second) in pairwise(tokens):
        if first_id == second_id and {first, second} == {"special", "added"}:
            token, opens = subject.pipeline.spelling(first_id), first == "special"
            message = (
                f"The encoding {'starts' if opens else 'ends'} with {quoted(token)} twice. The "
                "text has one already, as a rendered chat prompt does, and the post-processor "
                "adds another. Encode such a text with add_special_tokens off."
            )
            pointer, fix = _source_of(subject, first_id, opens=opens)
            yield DOUBLED.at(pointer, message, trace.text, fix)
            return


def _source_of(subject: Subject, token_id: int, *, opens: bool) -> tuple[str, Fix | None]:
    processors = subject.pipeline.post_processors
    placed = max(processors, key=lambda each: each.component.special_count(False))
    template, pointer = placed.component, placed.label.pointer
    if placed.label.type != "TemplateProcessing" or not isinstance(template, TemplateProcessing):
        return f"{pointer}/{'cls' if opens else 'sep'}", None
    indexes = [
        index
        for index, slot in enumerate(template.single)
        if isinstance(slot, SpecialSlot) and slot.name in template.special_tokens
        if list(template.special_tokens[slot.name].ids) == [token_id]
    ]
    if not indexes:
        return f"{pointer}/single", None
    patch = [remove(f"{pointer}/single/{indexes[0 if opens else -1]}")]
    return f"{pointer}/single", Fix(
        "Take it out of the template instead, for every text.", patch, True
    )
