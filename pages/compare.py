"""Set two tokenizers side by side, and find the setting that makes them differ."""

from tokenloupe.ui import shell
from tokenloupe.ui.compare import page, state
from tokenloupe.ui.state import session

shell.require_frame()
page.show(session.current(), state.current_bench())
