"""Keys name the settings that can be copied from B into A: a slot or table, then a path in it."""

Key = tuple[object, ...]

LAYOUT: Key = ("version",)
MODEL: Key = ("model", 0)
VOCABULARY: Key = ("vocab",)
MERGES: Key = ("merges",)
ADDED_ORDER: Key = ("added",)
