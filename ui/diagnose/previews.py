"""Tries each fix on its example. This runs in a worker, so it does not import Streamlit."""

from collections.abc import Mapping

from tokenloupe.engine import ModelFolder, TokenizerError
from tokenloupe.engine.diagnosis import Patch
from tokenloupe.engine.jobs import Job, Progress
from tokenloupe.render.diagnose.before_after import BeforeAfter, before_after


def make_previews(
    folder: ModelFolder, patches: Mapping[tuple[str, str], Patch]
) -> Job[dict[tuple[str, str], BeforeAfter | None]]:
    """Returns the before and after of each patch, by its finding's key and its example."""
    made: dict[tuple[str, str], BeforeAfter | None] = {}
    for (key, example), patch in patches.items():
        yield Progress("", len(made), len(patches))
        try:
            versions = {"Before": folder, "After": folder.patched(patch)}
            made[key, example] = before_after(example, versions)
        except TokenizerError:  # applying the fix says why
            made[key, example] = None
    return made
