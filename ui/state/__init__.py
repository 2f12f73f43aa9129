"""A visitor's session: open tokenizers, inputs and running jobs."""
