"""The Learn page: the lessons and the trainers."""
