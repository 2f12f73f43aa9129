"""A new module in rules/ is all that a new finding takes."""

import sys

import pytest

from support import configs as c
from tokenloupe.engine import diagnose
from tokenloupe.engine.diagnosis import CODES, file_findings, registry, rules
from tokenloupe.engine.folder import ModelFolder
from tokenloupe.engine.jobs import Progress

RULE = """
from tokenloupe.engine.diagnosis.registry import Code, check
from tokenloupe.engine.diagnosis.rules.character_coverage import DROPPED
from tokenloupe.engine.jobs import Progress

NO_CONFIG = Code("no-config", "note", "There is no tokenizer_config.json.", [DROPPED])

@check()
def no_config(context):
    yield Progress("Looking for the config", 0, 1)
    if context.folder.config is None:
        yield NO_CONFIG.at("", "The config is missing.")
"""


@pytest.fixture(autouse=True)
def new_rule(tmp_path, monkeypatch):
    (tmp_path / "new_topic.py").write_text(RULE, encoding="utf-8")
    monkeypatch.setattr(rules, "__path__", [*rules.__path__, str(tmp_path)])
    checks = list(registry.CHECKS)
    registry.import_rules()
    yield
    registry.CHECKS[:] = checks
    del CODES["no-config"], sys.modules[f"{rules.__name__}.new_topic"]


def sample(name):
    return ModelFolder.open(c.SAMPLES / f"{name}.json")


def codes(name, **options):
    return [each.code for each in diagnose(sample(name), **options)]


def test_it_is_listed_and_run_and_sees_the_folder():
    assert CODES["no-config"].severity == "note"
    assert "no-config" in codes("bert-wordpiece")
    assert "no-config" not in codes("bert-wordpiece", tokenizer_config=b"{}")


def test_its_progress_is_passed_on():
    assert Progress("Looking for the config", 0, 1) in list(file_findings(sample("bert-wordpiece")))


def test_it_is_omitted_where_its_cause_is_reported():
    found = codes("code-bpe")
    assert "characters-dropped" in found
    assert "no-config" not in found
