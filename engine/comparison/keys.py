"""Keys name the settings that can be copied from B into A: a slot or table, then a path in it."""

Key = tuple[object, ...]

LAYOUT: Key = ("version",)
MODEL: Key = ("model", 0)
VOCABULARY: Key = ("vocab",)
MERGES: Key = ("merges",)
ADDED_ORDER: Key = ("added",)
SPLIT_SPECIAL: Key = ("split_special_tokens",)

# Groups of added tokens that the text does not use.
EARLIER_TOKENS: Key = ("added_group", "earlier")  # listed before a used one, so they shift its ID
UNUSED_TOKENS: Key = ("added_group", "unused")
