"""From bytes to JSON to typed components, with a pointer to all that is wrong or assumed."""
