"""Opens a tokenizer from a file, a model folder, an upload or the Hub."""
