"""IDs, as people type them and as logs print them."""

import pytest

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.id_lists import IdRow, read_id_rows


@pytest.mark.parametrize(
    "typed",
    [
        "1 22\n3",
        "[1, 22, 3]",
        "1,22;3,",
        "(1, 22, 3)",
        "[1, 22, 3",
        "tensor([[1, 22, 3]], device='cuda:0')",
        "torch.tensor([1, 22, 3], dtype=torch.int32)",
        "array([ 1, 22,\n  3], dtype=int32)",
        "[np.int64(1), np.int64(22), np.int64(3)]",
        "[tensor(1, device='cuda:0'), tensor(22), tensor(3)]",
        "tf.Tensor([[ 1 22  3]], shape=(1, 3), dtype=int32)",
        "<tf.Tensor: shape=(3,), dtype=int32, numpy=array([ 1, 22,  3], dtype=int32)>",
        "Out[3]: [1, 22, 3]",
        "input_ids=[1, 22, 3]",
        "input_ids: 1 22 3\nattention_mask: 1 1 1",
        "x = [1, 22, 3]",
        "{'attention_mask': [1, 1, 1], 'input_ids': [1, 22, 3], 'labels': [-100, 22, 3]}",
        '{"text": "a [b", "input_ids": [1, 22, 3], "token_type_ids": [0, 0, 0]}',
        "Out[12]: BatchEncoding({'input_ids': tensor([[1, 22, 3]]), 'attention_mask': [[1]]})",
        "2026-01-02 10:11:12 INFO step=7 input_ids=[1, 22, 3] took 5 ms",
        "RequestOutput(request_id=0, prompt_token_ids=[1, 22, 3], finished=True)",
    ],
)
def test_one_row(typed):
    assert read_id_rows(typed) == [IdRow([1, 22, 3])]


@pytest.mark.parametrize(
    "typed",
    [
        "[[1, 22], [], [3]]",
        "[1, 22]\n[]\n[3]",
        "[tensor([1, 22]), tensor([]), tensor([3])]",
        "{'input_ids': [[1, 22], [], [3]], 'attention_mask': [[1, 1], [], [1]]}",
        '{"input_ids": [1, 22], "n": 2}\n{"input_ids": [], "n": 0}\n{"input_ids": [3], "n": 1}',
    ],
)
def test_a_batch_has_its_rows(typed):
    assert [row.ids for row in read_id_rows(typed)] == [[1, 22], [], [3]]


def test_ignored_labels_are_left_out_and_counted():
    typed = "{'labels': [[-100, -100, 5], [np.int64(-100)]], 'attention_mask': [[1, 1, 1], [1]]}"
    assert read_id_rows(typed) == [IdRow([5], 2), IdRow([], 1)]


def test_nothing_is_one_empty_row():
    assert read_id_rows(" ") == [IdRow([])]


@pytest.mark.parametrize("typed", ["1 -1", "1 2.5", "1 x", "1 4294967296", "1 ٣"])
def test_a_bad_id_is_named_with_its_place(typed):
    with pytest.raises(TokenizerError, match="line 1, column 3 is not an ID"):
        read_id_rows(typed)


@pytest.mark.parametrize(
    ("typed", "words"),
    [("tensor([1, 2, ..., 9])", "shortened .* .tolist"), ("a=[1] b=[2]", "but no input_ids")],
)
def test_what_cannot_be_read_says_what_to_give(typed, words):
    with pytest.raises(TokenizerError, match=words):
        read_id_rows(typed)
