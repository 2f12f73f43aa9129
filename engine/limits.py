"""The sizes past which the engine refuses, rather than exhaust memory."""

MAX_FILE_BYTES = 200 * 1024 * 1024
MAX_NESTING = 64
MAX_TEXT_CHARACTERS = 1_000_000
MAX_WORKING_CHARACTERS = 20_000_000  # what the stages may grow a text to
MAX_TOKENS = 10_000_000  # what a template or padding may grow an encoding to
