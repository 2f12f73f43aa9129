"""The pages' scripts, by which Streamlit links to them."""

from pathlib import Path

_FOLDER = Path(__file__).parents[1] / "pages"

PIPELINE = _FOLDER / "pipeline.py"
COMPARE = _FOLDER / "compare.py"
DIAGNOSE = _FOLDER / "diagnose.py"
VOCABULARY = _FOLDER / "vocabulary.py"
LEARN = _FOLDER / "learn.py"
PIPELINE_ICON = ":material/account_tree:"
VOCABULARY_ICON = ":material/dictionary:"
LEARN_ICON = ":material/school:"
DIAGNOSE_ICON = ":material/stethoscope:"
