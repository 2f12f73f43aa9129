"""Extracts from `tokenizers` the character classes that Precompiled uses for grapheme clusters.

It writes engine/text/tables/graphemes.json. Run it only for a new release; it takes some minutes.
The library never reports clusters, but it replaces one of under 6 bytes as a whole. So a map that
replaces one short pair of characters reveals whether that pair was a separate cluster.
"""

from collections import defaultdict
from collections.abc import Iterator

from tokenloupe.engine.text.charset import CharSet
from tokenloupe.scripts.freeze_unicode import EVERYTHING, write
from tokenloupe.scripts.releases import NEW, OLD, Release
from tokenloupe.scripts.small_charsmap import precompiled

ACUTE, ZWJ, SIGN = "\u0301", "\u200d", "\u0600"  # the sign joins whatever follows it
LEAD, VOWEL, TRAIL = "\u1100", "\u1161", "\u11a8"
KA, VIRAMA = "\u0915", "\u094d"

# A character is of the class whose example gives the same answer to every probe.
EXAMPLES = {
    "Other": "x",
    "Control": "\t",
    "Prepend": SIGN,
    "SpacingMark": "\u0903",
    "Extend": ACUTE,
    "Linker": VIRAMA,
    "ZWJ": ZWJ,
    "ZWNJ": "\u200c",
    "Consonant": KA,
    "Pictographic": "©",
    "L": LEAD,
    "V": VOWEL,
    "T": TRAIL,
    "LV": "가",
    "LVT": "각",
}
# The pair to replace, and the text around the character in question, which is written as `_`.
PROBES = [
    *((pair, f"{pair}_") for pair in ["a" + ACUTE, "©" + ZWJ]),
    *((SIGN + last, f"{SIGN}{last}_") for last in [SIGN, LEAD, VOWEL, TRAIL]),
    *(
        (text[-1] + ACUTE, text + ACUTE)
        for text in [
            *(f"_{first}" for first in ["a", ACUTE, LEAD, VOWEL, TRAIL]),
            *(f"_{ZWJ}©", f"©_{ZWJ}©", "©_©"),
            *(f"_{VIRAMA}{KA}", f"{KA}_{KA}", f"{KA}_{VIRAMA}{KA}", f"{KA}{VIRAMA}_{KA}"),
        ]
    ),
]
BATCH = 500


def answers(release: Release, pair: str, context: str) -> Iterator[bool]:
    """Yields, for every character, whether the pair was a separate cluster next to it."""
    marking = precompiled({pair: "!"})
    # A line feed keeps the probes of a batch apart, so ASCII, which has it and CR, goes singly.
    batches = [*EVERYTHING[:128]]
    batches += [EVERYTHING[start : start + BATCH] for start in range(128, len(EVERYTHING), BATCH)]
    texts = ("\n".join(context.replace("_", c) for c in batch) for batch in batches)
    for batch, result in zip(batches, release.normalized(marking, texts), strict=True):
        for line in result.split("\n") if len(batch) > 1 else [result]:
            yield 1 < len(line) < len(context)  # 1 is left of a short cluster that took in both


def classes(release: Release) -> dict[str, str]:
    columns = [bytes(answers(release, *probe)) for probe in PROBES]
    groups = defaultdict(list)
    for character, row in zip(EVERYTHING, zip(*columns, strict=True), strict=True):
        groups[row].append(character)
    sets = list(map(CharSet.of, groups.values()))
    for members in sets:
        if sum(example in members for example in EXAMPLES.values()) != 1:
            raise SystemExit(f"These characters do not make one known class: {members!s:.200}")
    return {
        name: str(members)
        for name, example in EXAMPLES.items()
        for members in sets
        if example in members and name != "Other"
    }


def main() -> None:
    tables = classes(OLD)
    if classes(NEW) != tables:
        raise SystemExit("The releases cut clusters differently, so each needs its own table.")
    write("graphemes", tables)


if __name__ == "__main__":
    main()
