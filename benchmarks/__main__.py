"""Prints each measure with its ratio, as a Markdown table."""

import argparse
from pathlib import Path

from huggingface_hub import hf_hub_download

from tokenloupe.benchmarks import (
    audit,
    checks,
    endurance,
    engine_speed,
    formats,
    keystroke,
    report,
    training,
)
from tokenloupe.scripts.serving import find_chromium

HUB_IDS = ["openai-community/gpt2", "google-bert/bert-base-uncased", "FacebookAI/xlm-roberta-base"]
PARTS = {
    "engine": engine_speed.rows,
    "audit": audit.rows,
    "checks": checks.rows,
    "formats": formats.rows,
    "training": training.rows,
    "keystroke": keystroke.rows,
    "endurance": endurance.rows,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=", description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="more tokenizer.json files")
    parser.add_argument("--only", choices=PARTS, action="append", help="run just this part")
    parser.add_argument("--rounds", type=int, default=3, help="how often each measure is taken")
    arguments = parser.parse_args()
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if not find_chromium() and set(arguments.only or PARTS) & {"keystroke", "endurance"}:
        parser.error("Chromium is not on PATH. Install it, set CHROMIUM, or pass --only engine")
    files = {repo.split("/")[1]: Path(hf_hub_download(repo, "tokenizer.json")) for repo in HUB_IDS}
    for path in map(Path.absolute, arguments.files):
        if not path.is_file():
            parser.error(f"{path} is not a file")
        files[path.parent.name if path.stem == "tokenizer" else path.stem] = path
    print(report.HEADING)
    for part in arguments.only or PARTS:
        for row in PARTS[part](files, arguments.rounds):
            print(row, flush=True)


if __name__ == "__main__":
    main()
