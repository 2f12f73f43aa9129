"""The stored form of a share link: `1.` and then JSON, deflated, in URL-safe Base64."""

import base64
import zlib

from tokenloupe.engine import TokenizerError
from tokenloupe.engine.schema import Json, parse_object, write

VERSION = 1
MAX_LINK_LENGTH = 30_000  # characters; servers refuse one of twice that, and some proxies sooner
MAX_BYTES = 1_000_000  # once unpacked

_DAMAGED = "It is damaged, or was cut short on its way. Copy all of it again, or ask for a new one."
_TOO_LARGE = "Shorten the text or undo large edits, or send the file and the trace's HTML instead."


def pack(content: Json) -> str:
    try:
        data = write(content).encode()
    except UnicodeEncodeError:
        raise TokenizerError("The text holds half of a surrogate pair. Remove it.") from None
    packed = base64.urlsafe_b64encode(zlib.compress(data, 9)).decode().rstrip("=")
    if len(packed) > MAX_LINK_LENGTH or len(data) > MAX_BYTES:
        raise TokenizerError(f"This is too much for a link. {_TOO_LARGE}")
    return f"{VERSION}.{packed}"


def unpack(stored: str) -> dict[str, Json]:
    version, dot, packed = stored.partition(".")
    if dot and version.isdecimal() and len(version) < 5 and int(version) > VERSION:
        raise TokenizerError(
            f"It has the format version {int(version)}, and this Tokenloupe reads up to {VERSION}. "
            "Upgrade Tokenloupe to open it."
        )
    inflater = zlib.decompressobj()
    try:
        data = inflater.decompress(base64.urlsafe_b64decode(packed + "=="), MAX_BYTES + 1)
        if version == str(VERSION) and inflater.eof:
            return parse_object(data)
    except (ValueError, zlib.error, TokenizerError):
        pass
    raise TokenizerError(_DAMAGED)
