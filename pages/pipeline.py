"""Step through every stage of the loaded tokenizer."""

from tokenloupe.ui import pipeline_page, shell, workspace

shell.require_frame()
shell.by_itself(lambda: pipeline_page.show(workspace.current()))
