"""Search the vocabulary, and look at one token."""

from tokenloupe.ui import running, shell, workspace
from tokenloupe.ui.vocabulary import page

shell.require_frame()
running.by_itself(lambda: page.show(workspace.current()))
