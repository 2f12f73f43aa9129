"""Parses a tokenizer.json into typed components. Every error and note has a JSON Pointer."""

from tokenloupe.engine.schema.document import Json, abbreviated, brief_json, child, write
from tokenloupe.engine.schema.field_reader import did_you_mean
from tokenloupe.engine.schema.parsing import parse_json, parse_object, parse_text
from tokenloupe.engine.schema.slots import DECODER, NORMALIZER, POST_PROCESSOR, PRE_TOKENIZER

__all__ = [
    "DECODER",
    "NORMALIZER",
    "POST_PROCESSOR",
    "PRE_TOKENIZER",
    "Json",
    "abbreviated",
    "brief_json",
    "child",
    "did_you_mean",
    "parse_json",
    "parse_object",
    "parse_text",
    "write",
]
