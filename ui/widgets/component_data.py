"""Encodes a view for its component. A worker can do this too, as it needs no Streamlit."""

import json
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def encode(view: object) -> bytes:
    return json.dumps(view, separators=(",", ":"), check_circular=False).encode()


def encoded_view(value: T, make_view: Callable[[T], object]) -> bytes:
    """Makes and encodes a view. A long text's takes ten times the memory until it is encoded."""
    return encode(make_view(value))
