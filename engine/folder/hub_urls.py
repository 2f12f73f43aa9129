"""Reads the addresses of the Hub's pages and files."""

import re
from typing import NamedTuple
from urllib.parse import unquote

from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.folder.file_names import TOKENIZER_NAME, is_standalone
from tokenloupe.engine.text.visible_text import quoted

SITE = "https://huggingface.co"

_HOST = re.compile(r"(?:https?://)?(?:www\.)?(?:huggingface|hf)\.co(?:/|$)", re.IGNORECASE)
_PATH = re.compile(
    r"(?P<repo_id>[^/]+(?:/[^/]+)??)"
    r"(?:/(?P<view>tree|commits?|blob|blame|resolve|raw)"
    r"/(?P<revision>refs/(?:pr|convert)/[^/]+|[^/]+)(?:/(?P<inside>.+))?"
    r"|/(?:discussions|settings)(?:/\d+)?)??"
)
# A link to any other JSON file means that file, as a repository may hold several tokenizers.
_NOT_A_TOKENIZER = re.compile(r".*(config|index|map|vocab|added_tokens|template)\.json")


class HubPath(NamedTuple):
    repo_id: str
    revision: str | None
    subfolder: str | None
    file_name: str


def is_hub_url(text: str) -> bool:
    return _HOST.match(text) is not None


def parse_url(url: str) -> HubPath:
    """`hf.co/a/b/blob/v2/inner/README.md` is the subfolder `inner` of `a/b` at `v2`."""
    path = re.split("[?#]", _HOST.sub("", url, count=1))[0].rstrip("/")
    match = _PATH.fullmatch(path)
    if match is None or path.split("/")[0] in ("datasets", "spaces", "collections", "docs"):
        raise TokenizerError(
            f"{quoted(url, 200)} is not the address of a model. One looks like "
            f"{SITE}/openai-community/gpt2."
        )
    revision, subfolder = unquote(match["revision"] or "main"), unquote(match["inside"] or "")
    file_name = TOKENIZER_NAME
    if match["view"] in ("blob", "blame", "resolve", "raw"):
        subfolder, _, linked = subfolder.rpartition("/")
        is_json = linked.endswith(".json") and not _NOT_A_TOKENIZER.fullmatch(linked)
        if is_json or is_standalone(linked):
            file_name = linked
    repo_id = match["repo_id"].removesuffix(".git")
    return HubPath(repo_id, None if revision == "main" else revision, subfolder or None, file_name)
