"""The lessons, and three trainers to watch."""

from tokenloupe.ui import shell
from tokenloupe.ui.learn import page
from tokenloupe.ui.state.session import current

shell.require_frame()
page.show(current())
