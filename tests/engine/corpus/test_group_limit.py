"""The note about too many groups appears only when there are too many."""

import json

import pytest

from tokenloupe.engine.corpus.rows import MAX_GROUPS, OTHER_GROUPS, ReadOptions, open_rows
from tokenloupe.engine.files import File


@pytest.mark.parametrize(("others", "has_note"), [(MAX_GROUPS - 1, False), (MAX_GROUPS, True)])
def test_a_value_may_have_the_name_of_the_last_group(others, has_note):
    records = ({"text": "a", "kind": str(kind)} for kind in [OTHER_GROUPS, *range(others)])
    file = File("a.jsonl", "\n".join(map(json.dumps, records)).encode())
    with open_rows(file, ReadOptions(group_by="kind")) as reader:
        [batch] = reader.batches()
    assert len(set(batch.groups)) == MAX_GROUPS
    assert any(OTHER_GROUPS in note for note in reader.notes) == has_note
