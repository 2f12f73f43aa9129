"""The small tokenizers that come with the app."""

from __future__ import annotations

import tomllib
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "sample_configs"


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    about: str
    text: str
    ids: str = ""

    @property
    def path(self) -> Path:
        return FOLDER / f"{self.name}.json"


SAMPLES = {
    name: Sample(name, **fields)
    for name, fields in tomllib.loads((FOLDER / "samples.toml").read_text(encoding="utf-8")).items()
}
