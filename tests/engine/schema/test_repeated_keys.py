"""A key that stands twice: the result and the note are checked against the library, key by key."""

import json

import pytest
import tokenizers

from support import configs as c
from support.new_library import NewTokenizer, saved_as_layout_2
from support.oracle import Both
from tokenloupe.engine import Tokenizer, TokenizerError
from tokenloupe.engine.schema.document import child

EXTRA = {"unread": 1}
ENDS = {"sep": ["a", 0], "cls": ["b", 1]}
PROCESSORS = [
    c.template("[X] A"),
    c.byte_level(use_regex=True),
    c.typed("BertProcessing", **ENDS),
    c.typed("RobertaProcessing", **ENDS, trim_offsets=True, add_prefix_space=True),
]
EVERYTHING = c.config(
    c.bpe("ab ", ["a b"]) | EXTRA,
    added_tokens=[c.added("q") | EXTRA],
    normalizer=c.typed("Sequence", normalizers=[c.replace("c", "b")]),
    pre_tokenizer=c.split("re: "),
    truncation=c.truncation(20) | EXTRA,
    padding=c.padding(24) | EXTRA,
    post_processor=c.typed("Sequence", processors=[c.template("[X] A") | EXTRA]),
    decoder=c.metaspace(),
)


def keys(value, pointer=""):
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, member in members:
        if isinstance(value, dict):
            yield child(pointer, key)
        if isinstance(member, dict | list):
            yield from keys(member, child(pointer, key))


def with_repeat(value, target, earlier=None, pointer=""):
    """The JSON with the key at `target` written twice: first as `earlier`, if that is given."""
    if not isinstance(value, dict | list):
        return json.dumps(value)
    parts = []
    for key, member in value.items() if isinstance(value, dict) else enumerate(value):
        label = f"{json.dumps(key)}:" if isinstance(value, dict) else ""
        written = with_repeat(member, target, earlier, child(pointer, key))
        if child(pointer, key) == target:
            parts.append(label + (earlier or written))
        parts.append(label + written)
    return ("{%s}" if isinstance(value, dict) else "[%s]") % ",".join(parts)


def library_loads(text):
    try:
        return bool(tokenizers.Tokenizer.from_str(text))
    except Exception:
        return False


CASES = [(EVERYTHING, pointer) for pointer in keys(EVERYTHING)] + [
    (c.config(c.bpe("ab "), post_processor=each), f"/post_processor/{key}")
    for each in PROCESSORS
    for key in each
]


@pytest.mark.parametrize(("config", "pointer"), CASES, ids=[pointer for _, pointer in CASES])
def test_the_note_says_what_the_library_does(config, pointer):
    text = with_repeat(config, pointer)
    [note] = [each for each in Tokenizer.from_str(text).notes if each.pointer == pointer]
    assert note.is_refused != library_loads(text)
    if not note.is_refused:
        assert "As in the library" in note.message
        Both(text).assert_same("ab c q")
    else:
        assert "The library refuses such a file" in note.message
        with pytest.raises(TokenizerError, match=r"as 77 and as .* Keep one") as caught:
            Tokenizer.from_str(with_repeat(config, pointer, "77"))
        assert caught.value.pointer == pointer


@pytest.mark.parametrize(
    ("pointer", "earlier"),
    [
        ("/model/vocab/a", "70"),
        ("/model/merges", "[]"),
        ("/normalizer/normalizers/0/content", '"a"'),
        ("/pre_tokenizer/behavior", '"Removed"'),
        ("/pre_tokenizer", "null"),
        ("/added_tokens", json.dumps([c.added("c")])),
        ("/model", json.dumps(c.wordlevel("a"))),
        ("/truncation", json.dumps(c.truncation(3))),
    ],
)
def test_the_last_value_is_used(pointer, earlier):
    expected = Tokenizer.from_str(json.dumps(EVERYTHING)).encode("ab c q").ids
    assert Both(with_repeat(EVERYTHING, pointer, earlier)).assert_same("ab c q").ids == expected


@pytest.mark.parametrize("key", ["normalizer", "pre_tokenizer", "truncation", "padding"])
def test_a_later_null_undoes_a_component(key):
    text = with_repeat(EVERYTHING | {key: None}, f"/{key}", json.dumps(EVERYTHING[key]))
    Both(text).assert_same("ab c q" * 9)


def test_in_layout_2_the_last_value_is_used_everywhere():
    config = json.loads(saved_as_layout_2(EVERYTHING))
    assert {"/model/type", "/added_tokens/0/id", "/padding/pad_id"} < set(keys(config))
    for pointer in keys(config):
        text = with_repeat(config, pointer, "77")
        tokenizer = Tokenizer.from_str(text)
        assert tokenizer.encode("ab c q").ids == NewTokenizer(text).encode("ab c q")["ids"]
        [note] = [each for each in tokenizer.notes if "2 times" in each.message]
        assert note.pointer == pointer
        assert "refuses" not in note.message


def test_every_repeated_key_is_mentioned():
    vocab = '"vocab": {"a": 5, "b": 5, "a": 6, '
    text = json.dumps(c.config(c.bpe("ab"))).replace('"vocab": {', vocab)
    assert [str(note) for note in Tokenizer.from_str(text).notes] == [
        f'/model/vocab/{key}: The key "{key}" appears {times} times. As in the library, the '
        f"last one was used: {value}."
        for key, times, value in [("a", 3, 0), ("b", 2, 1)]
    ]


def test_past_a_thousand_they_are_counted():
    model = c.wordlevel(map(str, range(1200)))
    entries = json.dumps(model["vocab"])[:-1]
    text = json.dumps(c.config(model)).replace(entries, f"{entries}, {entries[1:]}")
    notes = Tokenizer.from_str(text).notes
    assert (len(notes), notes[-1].message) == (1001, "Another 201 keys appear more than once.")
