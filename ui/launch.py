"""How the `tokenloupe` command tells the app what to open. A visitor cannot set this."""

START_FILE_VARIABLE = "TOKENLOUPE_FILE"
