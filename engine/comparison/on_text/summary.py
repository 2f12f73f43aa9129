"""Puts the verdict on a text into words."""

from tokenloupe.engine.comparison.records import Verdict
from tokenloupe.engine.comparison.verdict import Run, both_have_offsets
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.wording import count


def verdict_summary(verdict: Verdict, a: Run, b: Run) -> str:
    first, second = a.trace.encoding, b.trace.encoding
    offsets = both_have_offsets(a, b)
    if verdict == "both_fail":
        return "Both fail on this text."
    if verdict == "one_fails" or first is None or second is None:
        fails_first = first is None or (second is not None and a.error)
        name, encoding = ("A", first) if fails_first else ("B", second)
        return f"{name} fails {'on' if encoding is None else 'to decode'} this text."
    extras = _extras(first, second)
    plus = f", and {extras}" if extras else ""
    if verdict == "identical":
        compared = "IDs, offsets" if offsets else "IDs"
        return f"Identical on this text: the same {compared} and decoded text."
    if verdict == "offsets":
        return "The IDs and the decoded text are the same; only the offsets differ."
    if verdict == "decoded":
        what = "the decoded text differs"
        if a.trace.decoded == b.trace.decoded:
            what += " when special tokens are kept"
        elif a.decoded_with_specials == b.decoded_with_specials:
            what += " when special tokens are skipped"
        also = ", and so do the offsets" if offsets and first.offsets != second.offsets else ""
        return f"The IDs are the same, but {what}{also}."
    if verdict == "special_tokens":
        what = "type IDs" if first.type_ids != second.type_ids else "attention masks"
        if first.ids == second.ids:
            return f"The IDs are the same, but the {what} differ."
        extras = extras or "the special tokens or padding are in different positions"
        return f"The text's own tokens are the same, but {extras}."
    if verdict == "ids":
        return f"The text is split the same way, but the IDs differ{plus}."
    own_a, own_b = (count(len(e) - e.origins.count(None), "token") for e in (first, second))
    if a.model_ids == b.model_ids:
        return f"The same tokens are truncated differently. A keeps {own_a}. B keeps {own_b}."
    besides = ", besides special tokens" if None in (*first.origins, *second.origins) else ""
    return f"The text is split differently{plus}. A: {own_a}. B: {own_b}{besides}."


def _extras(first: Encoding, second: Encoding) -> str:
    """Describes how the special tokens and padding differ."""
    clauses = []
    for kind, noun in (("special", "special token"), ("padding", "padding token")):
        ids_a, ids_b = (
            [number for number, k in zip(each.ids, each.kinds, strict=True) if k == kind]
            for each in (first, second)
        )
        if ids_a and ids_b and ids_a != ids_b:
            clauses.append(f"the {noun}s differ")
        elif ids_a != ids_b:
            clauses.append(f"only {'A' if ids_a else 'B'} adds {count(len(ids_a + ids_b), noun)}")
    return " and ".join(clauses)
