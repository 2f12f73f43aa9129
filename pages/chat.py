"""See what a conversation becomes, and which of its tokens are trained on."""

from tokenloupe.ui import shell
from tokenloupe.ui.chat import page
from tokenloupe.ui.saved_work import page_fragment
from tokenloupe.ui.state.session import current

shell.require_frame()
page_fragment.run(lambda: page.show(current()))
