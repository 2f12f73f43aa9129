"""Compares two tokenizers on a text, by their files, and on a corpus. Only `compare` is public."""

from tokenloupe.engine.comparison.configs import compare_configs
from tokenloupe.engine.comparison.corpus import compare_corpus, corpus_csv
from tokenloupe.engine.comparison.figures import CorpusComparison, CorpusGroup, CorpusRow, Figures
from tokenloupe.engine.comparison.quick_verdict import QuickVerdict
from tokenloupe.engine.comparison.records import (
    Comparison,
    ConfigComparison,
    Difference,
    Entry,
    MergeDifference,
    MergeRow,
    Search,
    StageComparison,
    StandIn,
    Verdict,
    VocabularyDifference,
)
from tokenloupe.engine.comparison.runs import Run
from tokenloupe.engine.comparison.search import find_distinguishing_text
from tokenloupe.engine.comparison.text import compare, compare_text, find_causes_job

__all__ = [
    "Comparison",
    "ConfigComparison",
    "CorpusComparison",
    "CorpusGroup",
    "CorpusRow",
    "Difference",
    "Entry",
    "Figures",
    "MergeDifference",
    "MergeRow",
    "QuickVerdict",
    "Run",
    "Search",
    "StageComparison",
    "StandIn",
    "Verdict",
    "VocabularyDifference",
    "compare",
    "compare_configs",
    "compare_corpus",
    "compare_text",
    "corpus_csv",
    "find_causes_job",
    "find_distinguishing_text",
]
