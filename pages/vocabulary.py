"""Search the vocabulary, and look at one token."""

from tokenloupe.ui import shell, workspace
from tokenloupe.ui.vocabulary import page

shell.require_frame()
page.show(workspace.current())
