"""Checks that swapping A and B mirrors a comparison."""

from collections import Counter

from tokenloupe.engine import compare

OPPOSITE = {"only_a": "only_b", "only_b": "only_a"}


def assert_mirrored(a, b, *arguments):
    """Returns the comparison of A with B."""
    found, swapped = compare(a, b, *arguments), compare(b, a, *arguments)
    for name in ("verdict", "first_stage", "related", "minimal", "trials"):
        assert getattr(found, name) == getattr(swapped, name), name
    for name in ("explaining", "bystanders"):
        ours = Counter(
            _described(d, d.change, d.pointer_a, d.pointer_b) for d in getattr(found, name)
        )
        theirs = Counter(
            _described(d, OPPOSITE.get(d.change, d.change), d.pointer_b, d.pointer_a)
            for d in getattr(swapped, name)
        )
        assert ours == theirs, name
    return found


def _described(difference, change, *pointers):
    # A side that lacks a component points at its null slot, or at nothing.
    lacking = {"only_a": 1, "only_b": 0}.get(change)
    present = (each for side, each in enumerate(pointers) if side != lacking)
    return difference.stage, change, *present, "changes no ID" in difference.summary
