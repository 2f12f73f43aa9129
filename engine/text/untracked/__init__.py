"""Runs components on plain strings, for callers that read no logs and few positions."""
