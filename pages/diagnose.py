"""Say what is wrong with the file, and edit it."""

from tokenloupe.ui import shell, workspace
from tokenloupe.ui.diagnose import page

shell.require_frame()
page.show(workspace.current())
