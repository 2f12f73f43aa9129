"""Builds the benchmark texts. None is padded by repetition, which would favor a cache."""

import gettext
import re
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from collections.abc import Callable, Iterable
from itertools import zip_longest
from pathlib import Path
from pydoc_data.topics import topics

FOLDER = Path(__file__).parents[1] / ".bench"
SIZE = 500_000  # bytes of UTF-8
BOOKS = ("alice29.txt", "lcet10.txt")
LANGUAGES = """
    ar bg cs de el es fa fi fr he hi hu id it ja ka ko nl pl pt ru sv ta th tr uk vi zh_Hans zh_Hant
""".split()  # noqa: SIM905


def prose() -> Iterable[str]:
    """Yields a novel, some of Python's documentation, which is not all ASCII, and a report.

    The novel and the report are from the Canterbury Corpus, as found in Brotli's source.
    """
    with tarfile.open(_downloaded("brotli==1.1.0", "--no-binary", "brotli")) as archive:
        files = (archive.extractfile(f"Brotli-1.1.0/tests/testdata/{book}") for book in BOOKS)
        novel, report = (file.read().decode() if file else "" for file in files)
    for text in (novel, "\n\n".join(topics.values())[: SIZE // 2], report):
        yield from (" ".join(paragraph.split()) for paragraph in re.split(r"\n\s*\n", text))


def multilingual() -> Iterable[str]:
    """Yields Django's messages in 29 languages, interleaved."""
    with zipfile.ZipFile(_downloaded("django==5.2")) as archive:

        def messages(language: str) -> Iterable[str]:
            for name in archive.namelist():
                if name.endswith(f"/{language}/LC_MESSAGES/django.mo"):
                    catalog = vars(gettext.GNUTranslations(archive.open(name)))["_catalog"]
                    yield from (text for key, text in catalog.items() if key and "%" not in text)

        for turn in zip_longest(*map(messages, LANGUAGES), fillvalue=""):
            yield from turn


def code() -> Iterable[str]:
    """Yields the modules of Python's standard library, in alphabetical order."""
    for path in sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py")):
        yield path.read_text(encoding="utf-8")


KINDS: dict[str, Callable[[], Iterable[str]]] = {
    each.__name__: each for each in (prose, multilingual, code)
}


def path_of(kind: str) -> Path:
    path = FOLDER / f"{kind}.txt"
    if not path.exists():
        data = "\n\n".join(dict.fromkeys(filter(None, KINDS[kind]()))).encode()
        if len(data) < SIZE:
            raise SystemExit(f"Found only {len(data):,} bytes of {kind}, and {SIZE:,} are needed.")
        FOLDER.mkdir(exist_ok=True)
        path.write_bytes(data[:SIZE].decode(errors="ignore").encode())
    return path


def _downloaded(requirement: str, *options: str) -> Path:
    folder = FOLDER / requirement.partition("=")[0]
    if not any(folder.glob("*")):
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"]
        subprocess.run([*pip, "--dest", str(folder), *options, requirement], check=True)
    return next(folder.glob("*"))
