"""With TOKENLOUPE_LONG set, the comparisons with the library run at their full length."""

import os

IS_LONG = bool(os.environ.get("TOKENLOUPE_LONG"))
