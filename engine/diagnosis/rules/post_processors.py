"""Checks post-processors: inserted IDs, templates and offsets."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, cast

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Fix, put, remove, swap
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.schema.document import Json, child
from tokenloupe.engine.schema.slots import POST_PROCESSOR
from tokenloupe.engine.stages import post_processors, pre_tokenizers
from tokenloupe.engine.stages.post_processors import SpecialSlot, TemplateProcessing, TextSlot
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.trace.traces import Trace
from tokenloupe.engine.wording import and_more, count

WRONG_ID = Code("template-id", "error", "The post-processor or padding inserts a wrong ID.")
DROPS_TEXT = Code("template-drops-text", "warning", "A template omits or repeats a text.")
NOT_ADDED = Code("special-tokens-not-added", "warning", "[CLS] and [SEP] are never inserted.")
NO_START = Code("start-token-not-added", "note", "<s> exists, but is never inserted.")
DOUBLED = Code("special-token-doubled", "warning", "A template inserts a token the text has.")
TRIMMED = Code("offsets-overtrimmed", "warning", "The first token's offsets miss a character.")
MISCOUNTED = Code("template-tokens-miscounted", "warning", "A template's ids and tokens differ.")
ONE_TYPE = Code("pair-type-ids-equal", "note", "Both texts of a BERT-style pair get one type ID.")


class Insertion(NamedTuple):
    pointer: str
    id: int
    token: str | None  # None where the file gives the ID alone


@check(50)
def wrong_ids(context: Context) -> Findings:
    tokenizer, wrong = context.tokenizer, []
    for each in dict.fromkeys(_insertions(context)):
        actual = tokenizer.id_to_token(each.id)
        expected = None if each.token is None else tokenizer.token_to_id(each.token)
        if actual is None or (each.token not in (None, actual) and expected != each.id):
            wrong.append((each, actual, expected))
    for stage in ("/post_processor", "/padding"):
        if group := [case for case in wrong if case[0].pointer.startswith(stage)]:
            first, actual, expected = group[0]
            meaning = "belongs to no token" if actual is None else f"decodes as {quoted(actual)}"
            purpose = "" if first.token is None else f" for {quoted(first.token)}"
            truth = "" if expected is None else f", which has {expected:,}"
            message = (
                f"The ID {first.id:,} is inserted{purpose}, but it {meaning}. This component has "
                f"its own copy of the ID, which is never checked against the vocabulary{truth}."
            ) + and_more(group, "ID")
            patch = [swap(each.pointer, expected) for each, _, expected in group]
            fix = Fix("Use the vocabulary's IDs.", patch, True)
            can_fix = all(expected is not None for _, _, expected in group)
            pointers = (each.pointer for each, _, _ in group)
            yield WRONG_ID.at(pointers, message, context.sentence, fix if can_fix else None)


def _token_fields(type_name: str) -> tuple[str, ...]:
    """Asks the class that the file names, since layout 2.0 runs them all as templates."""
    return cast(type[post_processors.PostProcessor], POST_PROCESSOR.types[type_name]).token_fields


def _insertions(context: Context) -> Iterator[Insertion]:
    for placed in context.pipeline.post_processors:
        pointer, value = placed.label.pointer, context.value(placed.label.pointer)
        if keys := _token_fields(placed.label.type):
            for key in keys:
                yield Insertion(f"{pointer}/{key}/1", int(value[key][1]), value[key][0])
        elif isinstance(placed.component, TemplateProcessing):
            for key in ("single", "pair"):
                for index, item in enumerate(value[key]):
                    yield from _item_insertions(item, f"{pointer}/{key}/{index}", value, pointer)
    for pad in context.pipeline.padding:
        token = context.value("/padding/pad_token")
        yield Insertion("/padding/pad_id", pad.component.pad_id, token)


def _item_insertions(item: Json, at: str, template: Json, pointer: str) -> Iterator[Insertion]:
    tokens: Json = None
    if "seq" not in item and "ids" not in item and "SpecialToken" in item:
        name = item["SpecialToken"]["id"]
        item = template["special_tokens"].get(name, {})
        at = child(f"{pointer}/special_tokens", name)
        tokens = item.get("tokens")
    for index, number in enumerate(() if "seq" in item else item.get("ids", ())):
        token = tokens[index] if isinstance(tokens, list) and index < len(tokens) else None
        yield Insertion(f"{at}/ids/{index}", int(number), token if isinstance(token, str) else None)


@check(50)
def dropped_texts(context: Context) -> Findings:
    faults = {}
    for placed in context.pipeline.post_processors:
        if isinstance(template := placed.component, TemplateProcessing) and context.is_layout_1:
            for key, slots in (("single", template.single), ("pair", template.pair)):
                texts = ["AB"[slot.sequence] for slot in slots if isinstance(slot, TextSlot)]
                for letter in "AB" if key == "pair" else "A":
                    if texts.count(letter) != 1:
                        faults[f"{placed.label.pointer}/{key}"] = key, letter, texts.count(letter)
    if faults:
        key, letter, times = next(iter(faults.values()))
        which = "The text" if key == "single" else f"Text {letter} of a pair"
        effect = f"appears {times} times" if times else "is missing from the encoding"
        message = f"{which} {effect}: the {key} template must list {letter} once."
        yield DROPS_TEXT.at(faults, message + and_more(faults, "template"), context.sentence)


@check(50)
def miscounted_tokens(context: Context) -> Findings:
    wrong = {
        child(f"{placed.label.pointer}/special_tokens", name): special
        for placed in context.pipeline.post_processors
        if isinstance(placed.component, TemplateProcessing) and context.is_layout_1
        for name, special in placed.component.special_tokens.items()
        if len(special.ids) != len(special.tokens)
    }
    if wrong:
        first = next(iter(wrong.values()))
        message = (
            f"{quoted(first.id)} has {count(len(first.ids), 'ID')} but "
            f"{count(len(first.tokens), 'token')}. The library inserts both lists as they are, so "
            f"an encoding's tokens no longer line up with its IDs.{and_more(wrong, 'token')}"
        )
        yield MISCOUNTED.at((f"{pointer}/ids" for pointer in wrong), message, context.sentence)


@check(50)
def pair_type_ids(context: Context) -> Findings:
    for placed in context.pipeline.post_processors:
        template, pointer = placed.component, f"{placed.label.pointer}/pair"
        if not isinstance(template, TemplateProcessing) or "[SEP]" not in template.special_tokens:
            continue
        texts = {s.sequence: at for at, s in enumerate(template.pair) if isinstance(s, TextSlot)}
        if len(texts) < 2 or len({slot.type_id for slot in template.pair}) > 1:
            continue
        message = (
            f"Both texts of a pair get the type ID {template.pair[0].type_id}. That is right only "
            "for a model that was not trained to tell them apart by type, as BERT was."
        )
        field = f"{pointer}/{texts[1]}/Sequence/type_id"
        yield ONE_TYPE.at(pointer if context.value(field) is None else field, message)


@check(50)
def never_added(context: Context) -> Findings:
    pipeline = context.pipeline
    if any(each.component.special_count(False) for each in pipeline.post_processors):
        return
    added, can_fix = pipeline.added.ids, not pipeline.post_processors
    for code, names in ((NOT_ADDED, ("[CLS]", "[SEP]")), (NO_START, ("<s>", "</s>"))):
        if all(name in added for name in names):
            message = (
                f"{names[0]} and {names[1]} are not inserted around a text. Listing them as added "
                "tokens is not enough: a post-processor has to insert them."
            )
            cls, sep = ([name, added[name]] for name in names)
            processor = {"type": "BertProcessing", "cls": cls, "sep": sep}
            words = f"Add one that puts {names[0]} first and {names[1]} last."
            fix = Fix(words, [put("/post_processor", processor)], True) if can_fix else None
            yield code.at("/post_processor", message, context.sentence, fix)
            return


@check(50)
def trimming(context: Context) -> Findings:
    splitters = (each.component for each in context.pipeline.pre_tokenizers)
    if not any(isinstance(c, pre_tokenizers.ByteLevel) and c.add_prefix_space for c in splitters):
        return
    for placed in context.pipeline.post_processors:
        processor = placed.component
        if not isinstance(processor, post_processors.ByteLevel | post_processors.RobertaProcessing):
            continue
        if processor.trim_offsets and not processor.add_prefix_space:
            pointer = f"{placed.label.pointer}/add_prefix_space"
            message = (
                "The first token's offsets omit its first character. The pre-tokenizer adds a "
                "space, but add_prefix_space is off in the post-processor, so it trims a real one."
            )
            fix = Fix("Enable add_prefix_space here too.", [swap(pointer, True)])
            yield TRIMMED.at(pointer, message, context.sentence, fix)


@check(210, "trace")
def doubled(context: Context, trace: Trace) -> Findings:
    if trace.encoding is None:
        return
    tokens = zip(trace.encoding.ids, trace.encoding.kinds, strict=True)
    for (first_id, first), (second_id, second) in pairwise(tokens):
        if first_id == second_id and {first, second} == {"special", "added"}:
            token, opens = context.pipeline.spelling(first_id), first == "special"
            message = (
                f"The encoding {'starts' if opens else 'ends'} with {quoted(token)} twice. The "
                "text has one already, as a rendered chat prompt does, and the post-processor "
                "adds another. Encode such a text with add_special_tokens off."
            )
            pointer, fix = _source_of(context, first_id, opens=opens)
            yield DOUBLED.at(pointer, message, trace.text, fix)
            return


def _source_of(context: Context, token_id: int, *, opens: bool) -> tuple[str, Fix | None]:
    processors = context.pipeline.post_processors
    placed = max(processors, key=lambda each: each.component.special_count(False))
    template, pointer = placed.component, placed.label.pointer
    if _token_fields(placed.label.type) or not isinstance(template, TemplateProcessing):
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
    return f"{pointer}/single", Fix("Remove it from the template, for every text.", patch, True)
