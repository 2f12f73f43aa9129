"""Search the vocabulary, and look at one token."""

from tokenloupe.ui import shell
from tokenloupe.ui.state.session import current
from tokenloupe.ui.vocabulary import page
from tokenloupe.ui.widgets import error_guard

shell.require_frame()
error_guard.guarded_fragment(lambda: page.show(current()))
