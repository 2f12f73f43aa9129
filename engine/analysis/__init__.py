"""Questions about tokenizers as wholes: what is wrong with one, and why two differ."""
