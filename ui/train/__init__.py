"""Training a BPE step by step, on the Learn page."""
