"""Step through every stage of the loaded tokenizer."""

from tokenloupe.ui import pipeline_page, running, shell, workspace

shell.require_frame()
running.by_itself(lambda: pipeline_page.show(workspace.current()))
