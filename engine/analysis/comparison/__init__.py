"""Compares two tokenizers: on a text, by their files, and on a corpus.

Only `compare` and what docs/comparing.md says of its result are public. The rest serves the app
and the command line; `compare_text`, `compare_configs`, `find_telling_text` and `compare_corpus`
are jobs.
"""

from tokenloupe.engine.analysis.comparison.configs import compare_configs
from tokenloupe.engine.analysis.comparison.corpus import compare_corpus, corpus_csv
from tokenloupe.engine.analysis.comparison.corpus_files import (
    MAX_CORPUS_BYTES,
    Corpus,
    built_in_corpus,
    read_corpus,
)
from tokenloupe.engine.analysis.comparison.figures import (
    CorpusComparison,
    CorpusRow,
    Figures,
    Group,
)
from tokenloupe.engine.analysis.comparison.glance import Glance
from tokenloupe.engine.analysis.comparison.records import (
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
from tokenloupe.engine.analysis.comparison.search import find_telling_text
from tokenloupe.engine.analysis.comparison.text import compare, compare_text, explain

__all__ = [
    "MAX_CORPUS_BYTES",
    "Comparison",
    "ConfigComparison",
    "Corpus",
    "CorpusComparison",
    "CorpusRow",
    "Difference",
    "Entry",
    "Figures",
    "Glance",
    "Group",
    "MergeDifference",
    "MergeRow",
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
    "explain",
    "find_telling_text",
    "read_corpus",
]
