"""Trainers that record each step, for teaching."""
