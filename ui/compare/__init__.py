"""The Compare page: two tokenizers on a text, by their files, and on a corpus."""
