"""A later file of tables is laid over an earlier one."""

import pytest

from tokenloupe.engine.text import unicode
from tokenloupe.engine.text.charset import CharSet
from tokenloupe.scripts import freeze_unicode
from tokenloupe.scripts.freeze_unicode import overlay, spelled, write

MANY = CharSet.parse("30-39 41-5A 61-7A 100 200 300")
CASES = {"A": "a", "B": "b", "C": "c", "İ": "i\u0307"}


@pytest.mark.parametrize(
    ("old", "new", "spelling"),
    [
        (MANY, MANY | CharSet.of("_"), "+5F"),
        (MANY, MANY - CharSet.of("012"), "+ -30-32"),
        (MANY, (MANY | CharSet.of("_`")) - CharSet.of("09"), "+5F-60 -30 39"),
        (MANY, CharSet.of("!"), "21"),
        (CASES, CASES | {"B": "ß", "D": "d"}, "+42:DF 44:64"),
        (CASES, {"A": "a", "C": "c", "İ": "i\u0307"}, "+ -42"),
    ],
)
def test_what_the_script_writes_is_read_back(old, new, spelling, tmp_path, monkeypatch):
    for module in (unicode, freeze_unicode):
        monkeypatch.setattr(module, "TABLES", tmp_path)
    changes = overlay({"table": old, "same": MANY}, {"table": new, "same": MANY})
    assert changes == {"table": spelling}
    write("old", {"table": spelled(old), "same": spelled(MANY)})
    write("new", changes)
    tables = unicode.UnicodeTables("old", "new")
    read = tables.set if isinstance(new, CharSet) else tables.map
    assert spelled(read("table")) == spelled(new)
    assert tables.set("same").ranges == MANY.ranges
