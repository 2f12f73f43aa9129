"""Compares two tokenizers: on a text, by their files, and on a corpus.

Only `compare` and what docs/comparing.md says of its result are public. The rest serves the app
and the command line; `compare_text`, `compare_configs`, `find_distinguishing_text` and `compare_corpus`
are jobs.
"""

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
    Verdict,
    VocabularyDifference,
)
from tokenloupe.engine.comparison.search import find_distinguishing_text
from tokenloupe.engine.comparison.text import compare, compare_text, find_causes_job
from tokenloupe.engine.corpus.reading import MAX_CORPUS_BYTES, Corpus, built_in_corpus, read_corpus

__all__ = [
    "MAX_CORPUS_BYTES",
    "Comparison",
    "ConfigComparison",
    "Corpus",
    "CorpusComparison",
    "CorpusGroup",
    "CorpusRow",
    "Difference",
    "Entry",
    "Figures",
    "MergeDifference",
    "MergeRow",
    "QuickVerdict",
    "Search",
    "StageComparison",
    "Verdict",
    "VocabularyDifference",
    "built_in_corpus",
    "compare",
    "compare_configs",
    "compare_corpus",
    "compare_text",
    "corpus_csv",
    "find_causes_job",
    "find_distinguishing_text",
    "read_corpus",
]
