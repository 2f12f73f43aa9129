"""Makes a tokenizer.json document from each of the other formats that tokenizers come in."""
