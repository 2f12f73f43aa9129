"""Says what is wrong with a tokenizer, shows it, and offers the fix."""
