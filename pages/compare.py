"""Set two tokenizers side by side, and find the setting that makes them differ."""

from tokenloupe.ui import shell
from tokenloupe.ui.compare import page
from tokenloupe.ui.state.session import current

shell.require_frame()
page.show(current())
