"""Keeps each tab's work in its browser, and restores it. The server stores nothing."""
