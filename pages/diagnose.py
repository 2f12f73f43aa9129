"""Say what is wrong with the file, and edit it."""

from tokenloupe.ui import shell
from tokenloupe.ui.diagnose import page
from tokenloupe.ui.state.session import current

shell.require_frame()
page.show(current())
