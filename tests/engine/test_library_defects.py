"""Corners in which `tokenizers` 0.23.3 gives a strange result, or none."""

from functools import partial

import pytest

from support import configs as c
from support.charsmap import SMALL_MAP
from support.laws import assert_trace_is_sound
from support.oracle import Both, outcome

AT_START = c.replace("re:^", "x")
STRIP = c.typed("Strip", strip_left=True, strip_right=True)


def normalizing(*normalizers, **more):
    return Both(c.config(normalizer=c.typed("Sequence", normalizers=normalizers), **more))


@pytest.mark.parametrize(
    ("rewriter", "text", "result"),
    [
        (STRIP, "a ", "xxa"),
        (c.typed("NFC"), "e\u0301", "xxé"),
        (c.typed("StripAccents"), "a\u0301", "xxa"),
        (SMALL_MAP, "a\x01", "xxa"),
    ],
)
def test_text_with_no_offset_is_doubled_where_the_piece_shrinks_at_its_end(rewriter, text, result):
    both = normalizing(AT_START, rewriter, pre_tokenizer=c.typed("FixedLength", length=1))
    assert "".join(both.assert_same(text).tokens) == result
    assert_trace_is_sound(both.ours, (text,))


def test_a_piece_with_no_offset_is_doubled_by_byte_level():
    both = normalizing(AT_START, pre_tokenizer=c.byte_level())
    assert both.assert_same("1").tokens == ["xx", "1"]


def test_where_that_defect_is_a_panic_the_result_is_the_plain_one():
    both = normalizing(AT_START, c.typed("Lowercase"))
    assert outcome(partial(both.expected, "A")) == "panic"
    assert both.ours.encode("A").tokens == ["xa"]


@pytest.mark.parametrize("flag", ["special", "lstrip", "rstrip", "single_word"])
def test_an_added_token_that_normalizes_to_nothing_matches_everywhere(flag):
    tokens = [c.added("x", normalized=True, **{flag: True}), c.added("b", normalized=True)]
    both = normalizing(c.replace("x", ""), added_tokens=tokens)
    assert len(both.assert_same("aa  b a")) > 3
