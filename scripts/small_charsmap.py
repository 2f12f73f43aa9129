"""Builds a Precompiled normalizer from a few replacements, for probing the library."""

import base64
import struct
from collections.abc import Mapping


def precompiled(replacements: Mapping[str, str]) -> dict[str, str]:
    """Builds the normalizer's JSON. Each trie node gets its own 256 units, so none collide."""
    units, strings = [0] * 256, b""

    def fill(unit_index: int, prefix: bytes) -> None:
        nonlocal strings
        block = len(units)
        units.extend([0] * 256)
        units[unit_index] |= (unit_index ^ block) << 10
        for key, value in replacements.items():
            if key.encode() == prefix:
                units[unit_index] |= 0x100
                units[block] = 0x80000000 | len(strings)
                strings += value.encode() + b"\0"
        keys = [key.encode() for key in replacements]
        for byte in sorted({k[len(prefix)] for k in keys if k.startswith(prefix) and k != prefix}):
            units[block ^ byte] = byte
            fill(block ^ byte, prefix + bytes([byte]))

    fill(0, b"")
    blob = struct.pack(f"<{len(units) + 1}I", 4 * len(units), *units) + strings
    return {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(blob).decode()}
