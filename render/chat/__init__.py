"""Views of a rendered conversation."""
