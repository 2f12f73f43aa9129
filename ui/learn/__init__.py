"""The Learn page: nine lessons."""
