"""An audit of a corpus, in words and as a view."""
