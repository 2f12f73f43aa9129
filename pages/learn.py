"""Nine lessons, and a BPE trainer to watch."""

from tokenloupe.ui import shell, workspace
from tokenloupe.ui.learn import page

shell.require_frame()
page.show(workspace.current())
