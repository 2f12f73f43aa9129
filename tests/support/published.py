"""Published tokenizers. Set TOKENLOUPE_MORE_FILES to a folder to test its .json files too."""

import os
from pathlib import Path

import pytest

from support.length import IS_LONG

HUB_IDS = """
    openai-community/gpt2 FacebookAI/roberta-base FacebookAI/xlm-roberta-base
    google-bert/bert-base-uncased google-bert/bert-base-multilingual-cased
    google-t5/t5-small google/flan-t5-small openai/whisper-tiny answerdotai/ModernBERT-base
    sentence-transformers/all-MiniLM-L6-v2 HuggingFaceTB/SmolLM2-135M-Instruct
""".split()
MORE = os.environ.get("TOKENLOUPE_MORE_FILES")
SOURCES = [
    *(pytest.param(repo_id, marks=pytest.mark.hub) for repo_id in HUB_IDS),
    *(sorted(Path(MORE).glob("*.json")) if MORE else ()),
]
# One file of each algorithm, for the sweeps that take all files only under TOKENLOUPE_LONG.
ONE_OF_EACH = ("/gpt2", "/bert-base-uncased", "/t5-small")
SAMPLED = [
    s for s in SOURCES if IS_LONG or isinstance(s, Path) or s.values[0].endswith(ONE_OF_EACH)
]
