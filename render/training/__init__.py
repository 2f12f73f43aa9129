"""Views of the trainers, as blocks and slides."""
