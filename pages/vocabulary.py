"""Search the vocabulary, and look at one token."""

from tokenloupe.ui import shell
from tokenloupe.ui.saved_work import page_fragment
from tokenloupe.ui.state.session import current
from tokenloupe.ui.vocabulary import page

shell.require_frame()
page_fragment.run(lambda: page.show(current()))
