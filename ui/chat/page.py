"""The Chat page: a conversation's tokens and mask, above the turns and the template."""

import json
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import streamlit as st

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.chat import (
    Chat,
    ChatFormat,
    Conversation,
    TemplateError,
    choose_template,
    compare_templates,
)
from tokenloupe.render.chat.view import Side, as_html, chat_view, findings_view
from tokenloupe.render.pipeline.model_work import Pin
from tokenloupe.ui.chat import conversation_input
from tokenloupe.ui.chat.state import SAMPLE, ChatState
from tokenloupe.ui.navigation import PAGES
from tokenloupe.ui.sidebar import source_picker, transformers_switch
from tokenloupe.ui.state import loading
from tokenloupe.ui.state.opened_file import OpenedFile
from tokenloupe.ui.state.persistent import Draft
from tokenloupe.ui.state.session import Example, Session
from tokenloupe.ui.widgets import error_guard
from tokenloupe.ui.widgets.basic import choice, component, editor, escape_markdown, show_error

OTHER_SLOT = 1  # the tokenizer that Compare calls B
AGAINST = {"nothing": "Nothing", "template": "Another template", "model": "Another model"}


class Model(NamedTuple):
    file: OpenedFile
    draft: Draft  # of its template


class Shown(NamedTuple):
    side: Side
    variables: list[str]


def show(session: Session) -> None:
    state, loaded = session.state(ChatState), session.main.loaded
    if loaded is None:
        return
    # What comes and goes has a container of its own, so that nothing below it is mounted anew.
    with st.container():
        models = [Model(_main_file(state, loaded), state.template)]
    with st.container(horizontal=True, vertical_alignment="center"):
        choice("Input", conversation_input.MODES, **state.bound("mode"))
        st.space("stretch")
        conversation_input.switches(state)
        variables, comparing = st.container(width="content"), st.container(width="content")
    with st.container():
        if other := _other_file(session, state, models[0].file, comparing):
            models.append(Model(other, state.other_template))
        if state.mode == "file":
            with error_guard.guarded():
                conversation_input.row_picker(state)
    shown: list[Shown] = []
    error_guard.guarded_fragment(partial(_result_and_editors, session, state, models, shown))
    with variables:
        names = sorted({name for each in shown for name in each.variables})
        conversation_input.variable_fields(state, names)
    sides = [each.side for each in shown]
    if any(isinstance(side.result, Chat) for side in sides):
        component("chat_findings", {"findings": findings_view(sides)}, "chat_findings")
    _buttons(models, sides)
    if len(models) > 1:
        _tell_apart(state, *models)


def _sample(state: ChatState) -> OpenedFile:
    return state.memoize("sample", None, partial(loading.open_sample, SAMPLE.name))


def _main_file(state: ChatState, loaded: OpenedFile) -> OpenedFile:
    """Returns the sidebar's model, or the sample in its place if it has no template."""
    if loaded.folder.chat_templates:
        return loaded
    name = escape_markdown(loaded.name)
    with st.container(horizontal=True, vertical_alignment="center"):
        shown = (
            "a template of yours, or the sample's" if state.borrows_template else "the chat sample"
        )
        st.caption(f"{name} has no chat template, so this is {shown}.", width="content")
        st.toggle(f"Encode with {name}", **state.bound("borrows_template"))
    return loaded if state.borrows_template else _sample(state)


def _other_file(
    session: Session, state: ChatState, main: OpenedFile, place: Any
) -> OpenedFile | None:
    slot = session.slot(OTHER_SLOT)
    if state.against == "model":
        source_picker.open_pending(session, slot)
        transformers_switch.apply(session, slot)
    with place, st.popover("Compare", key="chat_compare"), st.container(width=400):
        choice("Compare with", AGAINST, **state.bound("against"))
        if state.against == "model":
            source_picker.show(slot)
    if state.against == "model" and slot.failed:
        show_error(
            f"**{escape_markdown(slot.failed.name)}** could not be opened.", slot.failed.error
        )
    return {"template": main, "model": slot.loaded}.get(state.against)


def _result_and_editors(
    session: Session, state: ChatState, models: list[Model], shown: list[Shown]
) -> None:
    """Draws all that a keystroke reruns at once. A fragment cannot return, hence `shown`."""
    if state.opens_pipeline:
        state.opens_pipeline = False
        st.switch_page(PAGES["pipeline"].script)
    conversation: Conversation | TokenizerError
    try:
        conversation = conversation_input.conversation(state)
    except TokenizerError as error:
        conversation = error
    shown[:] = [_run(state, at, model, conversation) for at, model in enumerate(models)]
    sides = [each.side for each in shown]
    view = state.memoize("view", sides, partial(chat_view, sides))
    component("chat", view, "chat_result", partial(_open_on_pipeline, session, models, sides))
    first, *others = st.columns(1 + len(models))
    with first:
        conversation_input.conversation_editor(state)
    for at, (column, model, side) in enumerate(zip(others, models, sides, strict=True)):
        label = f"Template {'AB'[at]}" if len(models) > 1 else "Template"
        edited = ", as you edited it" if model.draft.is_users else ""
        title = f"{label} of {side.name}{edited}"
        extension = {"name": "template", "side": at, "error_line": side.error_line, "title": title}
        with column:
            editor(model.draft, f"chat_template_{at}", label, "Jinja", "code", extension)


def _run(
    state: ChatState, at: int, model: Model, conversation: Conversation | TokenizerError
) -> Shown:
    file, draft = model
    if not draft.is_users and (isinstance(conversation, Conversation) or not draft.text):
        has_tools = isinstance(conversation, Conversation) and conversation.tools is not None
        if (own := _own_template(state, file, has_tools)) != draft.text:
            draft.replace(own)

    def make_format() -> ChatFormat | TokenizerError:
        try:
            return ChatFormat.of(file.folder, draft.text, file.tokenizer)
        except TokenizerError as error:
            return error

    def make_chat() -> Chat | TokenizerError:
        if isinstance(conversation, TokenizerError):
            return conversation
        try:
            if isinstance(chat_format, TokenizerError):
                return chat_format
            chat = Chat.of(chat_format, conversation)
            chat.assistant_mask  # noqa: B018 (encoding and probing can fail too)
        except TemplateError as error:
            return error.with_hint(conversation.hint)
        except TokenizerError as error:
            return error
        return chat

    chat_format = state.memoize(f"format{at}", (file, draft.text), make_format)
    # By its text, since 1, 1.0 and True are equal values that a template writes differently.
    result = state.memoize(f"chat{at}", (chat_format, repr(conversation)), make_chat)
    variables = chat_format.variables if isinstance(chat_format, ChatFormat) else []
    return Shown(Side(file.name, draft.text, result), variables)


def _own_template(state: ChatState, file: OpenedFile, has_tools: bool) -> str:
    with suppress(TokenizerError):
        return choose_template(file.folder, None, has_tools).source
    templates = file.folder.chat_templates or _sample(state).folder.chat_templates
    return next(iter(templates.values())).source


def _open_on_pipeline(
    session: Session, models: list[Model], sides: list[Side], request: dict[str, Any]
) -> None:
    at = int(request.get("side") == 1 or not isinstance(sides[0].result, Chat)) % len(sides)
    if isinstance(chat := sides[at].result, Chat):
        message = "The rendered conversation, encoded without adding special tokens."
        file, text = models[at].file, Draft(chat.text)
        session.show_example(Example(message, None, text, "chat", file=file, adds_specials=False))
        if isinstance(position := request.get("position"), int) and position > 0:
            session.inputs.position, session.inputs.pin = position, Pin(position)
        session.state(ChatState).opens_pipeline = True


def _tell_apart(state: ChatState, a: Model, b: Model) -> None:
    def show_it(conversation: Conversation) -> None:
        state.mode, state.add_generation_prompt, state.continue_final_message = "file", False, False
        state.row_conversation.replace(json.dumps(conversation.to_json(), indent=2))

    if st.button("Find a conversation that tells them apart"):
        found = compare_templates(a.file.folder, b.file.folder, (a.draft.text, b.draft.text))
        st.markdown(escape_markdown(found.summary))
        if found.conversation:
            st.button("Show that conversation", on_click=show_it, args=(found.conversation,))


def _buttons(models: list[Model], sides: list[Side]) -> None:
    download = partial(st.download_button, on_click="ignore", icon=":material/download:")
    with st.container(horizontal=True):
        download("Chat as HTML", partial(as_html, sides), "chat.html", "text/html")
        for letter, (_, draft) in zip("AB", models, strict=False):
            name = f"Template {letter}" if len(models) > 1 else "Template"
            download(name, draft.text.encode(errors="replace"), "chat_template.jinja", "text/plain")
            if draft.is_users:
                st.button(
                    f"Undo my edits to {name}" if len(models) > 1 else "Undo my edits",
                    type="tertiary",
                    on_click=draft.replace,
                    args=("",),
                )
