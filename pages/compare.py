"""Set two tokenizers side by side, and find the setting that makes them differ."""

from tokenloupe.ui import shell, workspace
from tokenloupe.ui.compare import bench, page

shell.require_frame()
page.show(workspace.current(), bench.current_bench())
