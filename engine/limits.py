"""The sizes past which the engine refuses, rather than exhaust memory."""

MAX_FILE_BYTES = 200 * 1024 * 1024
MAX_JSON_VALUES = 5_000_000  # each takes up to 300 bytes once parsed; Gemma 3 has 1,900,000
MAX_NESTING = 64
MAX_COMPONENT_CHARACTERS = 1_000_000  # for one stage; a Precompiled normalizer has 320,000
MAX_PATTERN_SIZE = 10_000_000  # of a file's patterns together; GPT-2's has 10,000
MAX_ADDED_CHARACTERS = 5_000_000
MAX_TEXT_CHARACTERS = 1_000_000
MAX_TEXT_FILE_BYTES = 4 * MAX_TEXT_CHARACTERS + 4  # in the widest encoding, with its mark
MAX_WORKING_CHARACTERS = 20_000_000  # what the stages may grow a text to
MAX_REWRITTEN_CHARACTERS = 100_000_000  # summed over the steps, for a trace keeps each result
MAX_TOKENS = 10_000_000  # what a template or padding may grow an encoding to

# For a machine that runs out all the same.
OUT_OF_MEMORY = "There is not enough memory for this. Use a smaller file or a shorter text."
