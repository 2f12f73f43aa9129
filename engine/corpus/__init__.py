"""Reads the rows of a corpus, and audits tokenizers on them."""

from tokenloupe.engine.corpus.audit_job import audit
from tokenloupe.engine.corpus.reading import (
    Corpus,
    built_in_corpus,
    built_in_file,
    read_corpus,
    read_corpus_file,
)
from tokenloupe.engine.corpus.records import (
    PERCENTILES,
    Audit,
    Cell,
    Counts,
    Example,
    Loss,
    TokenCount,
    TokenizerAudit,
)
from tokenloupe.engine.corpus.rows import BY_SCRIPT, Columns, ReadOptions, read_columns
from tokenloupe.engine.corpus.subject import MAX_LENGTH, MAX_TOKENIZERS, Subject
from tokenloupe.engine.corpus.tables import CorpusSource

__all__ = [
    "BY_SCRIPT",
    "MAX_LENGTH",
    "MAX_TOKENIZERS",
    "PERCENTILES",
    "Audit",
    "Cell",
    "Columns",
    "Corpus",
    "CorpusSource",
    "Counts",
    "Example",
    "Loss",
    "ReadOptions",
    "Subject",
    "TokenCount",
    "TokenizerAudit",
    "audit",
    "built_in_corpus",
    "built_in_file",
    "read_columns",
    "read_corpus",
    "read_corpus_file",
]
