"""Reads the rows of a corpus."""

from tokenloupe.engine.corpus.reading import Corpus, built_in_corpus, read_corpus, read_corpus_file

__all__ = ["Corpus", "built_in_corpus", "read_corpus", "read_corpus_file"]
