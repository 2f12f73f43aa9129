"""The records that a run leaves: plain and immutable, for pages and terminals to draw."""
