"""Compares two tokenizers on a text, by their files, and on a corpus. Only `compare` is public."""

from tokenloupe.engine.comparison.by_files.compare_files import compare_configs
from tokenloupe.engine.comparison.causes.distinguishing_text import find_distinguishing_text
from tokenloupe.engine.comparison.on_corpus.compare_rows import compare_corpus, corpus_csv
from tokenloupe.engine.comparison.on_corpus.figures import (
    CorpusComparison,
    CorpusCounts,
    CorpusGroup,
)
from tokenloupe.engine.comparison.on_text.compare_text import (
    QuickVerdict,
    compare,
    compare_text,
    find_causes_job,
)
from tokenloupe.engine.comparison.records import (
    Comparison,
    ConfigComparison,
    Difference,
    Entry,
    MergeRow,
    StageComparison,
    StandIn,
    TextSearch,
    Verdict,
)
from tokenloupe.engine.comparison.verdict import Run

__all__ = [
    "Comparison",
    "ConfigComparison",
    "CorpusComparison",
    "CorpusCounts",
    "CorpusGroup",
    "Difference",
    "Entry",
    "MergeRow",
    "QuickVerdict",
    "Run",
    "StageComparison",
    "StandIn",
    "TextSearch",
    "Verdict",
    "compare",
    "compare_configs",
    "compare_corpus",
    "compare_text",
    "corpus_csv",
    "find_causes_job",
    "find_distinguishing_text",
]
