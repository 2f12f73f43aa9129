"""Audit a tokenizer on a corpus, or choose among several."""

from tokenloupe.ui import shell
from tokenloupe.ui.corpus import page
from tokenloupe.ui.state.session import current

shell.require_frame()
page.show(current())
