"""Step through every stage of the loaded tokenizer."""

from tokenloupe.ui import shell
from tokenloupe.ui.pipeline import page
from tokenloupe.ui.state.session import current
from tokenloupe.ui.widgets import error_guard

shell.require_frame()
error_guard.guarded_fragment(lambda: page.show(current()))
