"""Searches for the settings that cause a difference, and for a text that shows one."""
