from __future__ import annotations

from tokenloupe.ui.workspace import Workspace


def show(workspace: Workspace) -> None:
    pass
