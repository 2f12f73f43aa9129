"""Finds how decoded text differs from the input, and which step and field are responsible."""
