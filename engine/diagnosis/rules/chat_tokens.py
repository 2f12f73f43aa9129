"""Finds faults in a conversation's tokens: its markers, its stop tokens and its mask."""

from collections.abc import Iterator
from dataclasses import replace

from tokenloupe.engine.diagnosis.chat_context import ChatContext, Found
from tokenloupe.engine.diagnosis.finding import Severity
from tokenloupe.engine.diagnosis.registry import Code
from tokenloupe.engine.diagnosis.rules.folder_ids import MARKER, STOP
from tokenloupe.engine.text.visible_text import quoted
from tokenloupe.engine.wording import count, join_quoted

NO_STOP = Code(
    "chat-no-stop-token", "error", "An assistant turn ends in no stop token.", explained_by=[STOP]
)
MASK = Code("chat-mask-wrong", "warning", "The mask omits a reply or its stop token, or has more.")
INFERRED = Code("chat-mask-inferred", "note", "The template has no `{% generation %}` marks.")
BOS = Code("chat-bos-doubled", "warning", "The rendered text gets two BOS tokens.")
CONTROL = Code("chat-control-token", "warning", "A message's text turns into a control token.")


def split_markers(context: ChatContext) -> Iterator[Found]:
    """Some models are trained on markers that are plain text, so most of these are only notes."""
    encoding, markers = context.chat.encoding, context.markers()
    ends = {end for _, (_, end) in context.finished_replies()}
    starts = {
        turn.end - len(context.text[turn.start : turn.end].lstrip())
        for turn in context.chat.stretches
    }
    has_whole = any(_has_bars(each[0]) and _is_one_token(context, *each.span()) for each in markers)
    for marker in markers:
        is_last, name = marker.end() in ends, marker[0]
        if _is_one_token(context, *marker.span()):
            continue
        is_known = context.format.tokenizer.token_to_id(name) is not None
        if is_last or is_known or _has_bars(name) or marker.start() in starts:
            tokens = [encoding.tokens[at] for at in context.tokens_in(marker.span())]
            cause = "is not matched as an added token" if is_known else "is not in the vocabulary"
            message = (
                f"{quoted(name)} {cause}, so it becomes {count(len(tokens), 'token')}"
                + (f": {join_quoted(tokens, 6)}." if tokens else ".")
                + (" It ends the assistant's turn, so no stop token does." if is_last else "")
            )
            is_odd = is_known or (has_whole and _has_bars(name))
            severity: Severity = "error" if is_last else "warning" if is_odd else "note"
            found = context.found(MARKER, marker.start(), message, name, severity)
            yield Found(None if severity == "note" else name, replace(found.finding, example=name))


def _has_bars(marker: str) -> bool:
    return "|" in marker or "｜" in marker


def _is_one_token(context: ChatContext, start: int, end: int) -> bool:
    encoding = context.chat.encoding
    return any(
        encoding.spans[at][0] <= start
        and end <= encoding.spans[at][1]
        and encoding.kinds[at] != "unknown"
        for at in context.tokens_in((start, end))
    )


def missing_stop_tokens(context: ChatContext) -> Iterator[Found]:
    stops, encoding = context.format.stops, context.chat.encoding
    eos = context.format.special_tokens.get("eos_token")
    eos_id = None if eos is None else context.format.tokenizer.token_to_id(eos)
    for index, span in context.finished_replies() if stops.ids else ():
        if not (tokens := context.tokens_in(span)):
            continue
        markers, last = context.markers(*span), tokens[-1]
        if (
            markers
            and markers[-1].end() == span[1]
            and not _is_one_token(context, *markers[-1].span())
        ):
            continue  # reported as a split marker
        ending = f"A reply ends in {quoted(encoding.tokens[last])} (ID {encoding.ids[last]})"
        is_control = encoding.kinds[last] == "added"
        if encoding.ids[last] not in stops.ids:
            if index == len(context.messages) - 1 and not is_control and _has_stop(context):
                continue  # the next turn's header is the stop token
            names = [context.format.tokenizer.id_to_token(each) or str(each) for each in stops.ids]
            message = (
                f"{ending}, but {stops.file} stops only at {join_quoted(names)}, "
                "so generation runs on."
            )
            is_certain = stops.file == "generation_config.json" or not is_control
            if not is_certain:
                message += " No generation_config.json lists more."
            found = context.found(
                NO_STOP, span[1] - 1, message, None, None if is_certain else "warning"
            )
            if is_control:
                found = Found(
                    None,
                    replace(found.finding, file=stops.file, pointers=(stops.pointer,), line=None),
                )
            yield found
        elif eos and eos_id not in stops.ids:
            message = (
                f"{ending}, but eos_token is {quoted(eos)}. Code that stops at the tokenizer's "
                "EOS, or appends it in training, gets the wrong token."
            )
            finding = NO_STOP.at("/eos_token", message, file="tokenizer_config.json")
            yield Found("eos", finding)


def _has_stop(context: ChatContext) -> bool:
    return any(stop in context.chat.headers.user for stop in context.format.stop_tokens)


def wrong_mask(context: ChatContext) -> Iterator[Found]:
    chat, stops = context.chat, context.format.stops.ids
    if chat.mask_is_inferred:
        if chat.replies:
            message = (
                "transformers returns an assistant mask of all zeros, since the template has no "
                "{% generation %} marks. Tokenloupe infers its mask."
            )
            yield context.found(INFERRED, None, message)
        return
    mask, replies = chat.assistant_mask, {turn for turn, _ in chat.replies}
    for turn in chat.stretches:
        own = [mask[at] for at in context.tokens_in(turn.own)] if turn.own else []
        if turn.own and own and (not any(own) if turn in replies else all(own)):
            where = "outside" if turn in replies else "inside"
            message = (
                f"The text of message {(turn.message or 0) + 1} ({turn.role}) is {where} the mask."
            )
            yield context.found(MASK, turn.own[0], message, where)
    for _, span in context.finished_replies():
        tokens = context.tokens_in(span)
        if (
            any(mask[at] for at in tokens)
            and chat.encoding.ids[last := tokens[-1]] in stops
            and not mask[last]
        ):
            message = (
                "A model trained on this mask never learns to stop: "
                f"{quoted(chat.encoding.tokens[last])} is outside {{% generation %}}."
            )
            yield context.found(MASK, span[1] - 1, message, "stop")


def doubled_bos(context: ChatContext) -> Iterator[Found]:
    tokenizer, encoding = context.format.tokenizer, context.chat.encoding
    if not encoding.ids or encoding.kinds[0] != "added":
        return
    first, name = encoding.ids[0], encoding.tokens[0]
    is_twice = encoding.ids[1:2] == [first] and not context.source_at(encoding.spans[1][0]).is_input
    if is_twice and name == context.format.special_tokens.get("bos_token"):
        yield context.found(BOS, 0, f"The template writes {quoted(name)} twice.", "template")
    elif tokenizer.encode(name).ids[:2] == [first, first]:
        message = (
            f"{quoted(name)} doubles if the rendered text is encoded with special tokens, since "
            "the post-processor adds it too. Pass add_special_tokens=False."
        )
        yield context.found(BOS, 0, message, severity="note")


def control_tokens(context: ChatContext) -> Iterator[Found]:
    encoding, added = context.chat.encoding, context.format.tokenizer.pipeline.added
    for at, kind in enumerate(encoding.kinds):
        token, middle = encoding.tokens[at], sum(encoding.spans[at]) // 2
        if kind != "added" or not (source := context.source_at(middle)).is_input:
            continue
        index, name = source.message, token.strip()
        is_reply = index is not None and context.messages[index]["role"] == "assistant"
        is_marker = len(name) > 2 and name in context.format.template.source and not is_reply
        if is_marker or added.is_special(encoding.ids[at], token):
            where = f"the {source.path[0]}" if index is None else f"message {index + 1}"
            message = (
                f"{quoted(name)} in {where} becomes the control token {encoding.ids[at]}, "
                "which the model cannot tell from the template's own."
            )
            yield context.found(CONTROL, middle, message)


CHECKS = [split_markers, missing_stop_tokens, wrong_mask, doubled_bos, control_tokens]
