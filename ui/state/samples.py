"""The small tokenizers that come with the app, and those that the host named at the start."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from tokenloupe.engine import Tokenizer
from tokenloupe.engine.folder import short_name
from tokenloupe.ui import launch

FOLDER = Path(__file__).parents[2] / "sample_configs"
START_TEXT = "Hello, world! Tokenizers aren't always 100% obvious: naïve café 😀"


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    about: str
    text: str
    ids: str = ""
    tokenizer: Tokenizer | None = None  # of one that the host named

    @property
    def path(self) -> Path:
        folder = FOLDER / self.name
        return folder / "tokenizer.json" if folder.is_dir() else FOLDER / f"{self.name}.json"


SAMPLES = {
    name: Sample(name, **fields)
    for name, fields in tomllib.loads((FOLDER / "samples.toml").read_text(encoding="utf-8")).items()
}


def offered() -> dict[str, Sample]:
    """Returns all samples, the host's first. Those go by file name, numbered if it repeats."""
    samples: dict[str, Sample] = {}
    for file, folder in launch.settings.samples:
        title, number = short_name(file), 1
        while f"host:{title}" in samples:
            number += 1
            title = f"{short_name(file)} ({number})"
        name = f"host:{title}"
        samples[name] = Sample(
            name, title, "Offered by the host.", START_TEXT, "", folder.tokenizer
        )
    return samples | SAMPLES
