"""A fix is offered only if it clears its finding, and adds no error or warning."""

import pytest

from support import configs as c
from tokenloupe.engine import diagnose
from tokenloupe.engine.diagnosis import CODES, apply_fixes, registry, trace_findings
from tokenloupe.engine.diagnosis.finding import Fix, put, remove
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.jobs import finish

BERT = ModelFolder.open(c.SAMPLES / "bert-wordpiece.json")
FIELD = "/decoder/cleanup"
PADDING = c.padding() | {"pad_id": 0, "pad_token": "[PAD]"}
CLEARS = put(FIELD, False)


@pytest.fixture
def add_rule():
    """Adds a rule that objects to the decoder's cleanup, and proposes the given patch."""
    checks = list(registry.CHECKS)
    code = registry.Code("cleanup-on", "warning", "The decoder cleans up.")

    def add(patch, scope="tokenizer", **options):
        @registry.check(scope=scope)
        def cleanup(context, trace=None):
            if context.value(FIELD):
                yield code.at(FIELD, code.meaning, fix=Fix("Disable it.", patch, True), **options)

    yield add
    registry.CHECKS[:] = checks
    del CODES[code.name]


def found(folder=BERT):
    return next(each for each in diagnose(folder, "the cat") if each.code == "cleanup-on")


@pytest.mark.parametrize("scope", ["tokenizer", "trace"])
@pytest.mark.parametrize(
    ("patch", "is_offered"),
    [
        pytest.param([CLEARS], True, id="clears"),
        pytest.param([CLEARS, put("/padding", PADDING)], True, id="adds a note"),
        pytest.param([put("/padding", None)], False, id="leaves the fault"),
        pytest.param([remove("/nothing")], False, id="does not apply"),
        pytest.param([put(FIELD, 0)], False, id="does not load"),
        pytest.param([put("/decoder", None)], False, id="adds a warning"),
        pytest.param([CLEARS, put("/model/vocab/the", 5)], False, id="adds an error"),
    ],
)
@pytest.mark.mostly_slow
def test_a_fix_that_fails_is_withheld_and_its_finding_stays(add_rule, scope, patch, is_offered):
    add_rule(patch, scope)
    finding = found()
    expected = (patch, "Disable it.", True) if is_offered else (None, None, False)
    assert (finding.patch, finding.fix, finding.changes_ids) == expected
    fixed, applied, _ = finish(apply_fixes(BERT, "the cat", ()))
    assert (len(applied), fixed is not BERT) == (is_offered, is_offered)


def test_a_warning_that_was_there_does_not_withhold_a_fix(add_rule):
    add_rule([CLEARS])
    assert found(BERT.patched([put("/truncation", c.truncation(9))])).patch == [CLEARS]


def test_typing_tries_and_offers_no_fix(add_rule, monkeypatch):
    add_rule([CLEARS], "trace")
    monkeypatch.delattr(ModelFolder, "patched")
    findings = trace_findings(BERT.tokenizer, BERT.tokenizer.trace("the"))
    assert [(each.code, each.patch) for each in findings] == [("cleanup-on", None)]


def test_a_slow_check_runs_again_only_for_the_pointers_that_it_names(add_rule):
    add_rule([CLEARS])
    runs = []
    for pointer in ("/decoder", "/model"):
        registry.check(rerun_for=(pointer,))(lambda _, at=pointer: runs.append(at) or iter(()))
    found()
    assert runs == ["/decoder", "/model", "/decoder"]


def test_a_finding_names_its_file(add_rule):
    add_rule([], file="config.json")
    files = {each.code: each.to_dict()["file"] for each in diagnose(BERT)}
    assert files.pop("cleanup-on") == "config.json"
    assert set(files.values()) == {"tokenizer.json"}
