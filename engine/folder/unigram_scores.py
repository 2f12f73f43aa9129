"""Writes Unigram scores so that they are read back as the very numbers that transformers holds.

The library's parser can be off in the last bit. transformers 5 reads the scores with Python's,
which is not, and so breaks some ties between two paths the other way.
"""

from functools import cache
from math import floor, log10, ulp

from tokenloupe.engine.schema.document import Json, Number, write
from tokenloupe.engine.schema.model_tables import score_as_the_library_reads


def with_exact_scores(vocab: Json, original: Json) -> Json:
    """Keeps each entry of the file's own vocabulary that is read as the right number."""
    original = original if isinstance(original, list) else []
    result, spell = [], cache(_exact_spelling)  # many entries share a score
    for index, (token, score) in enumerate(vocab):
        entry = original[index] if index < len(original) else None
        is_right = entry and entry[0] == token and _reads_as(write(entry[1]), score)
        result.append(entry if is_right else [token, spell(score)])
    return result


def _exact_spelling(score: Number) -> Number:
    """Returns digits that the library reads as this number, or if there are none, its own."""
    if _reads_as(score.text, score) or not 1e-3 < abs(score) < 1e9:
        return score
    sign, whole_digits = "-" if score < 0 else "", floor(log10(abs(score))) + 1
    for places in range(16 - whole_digits, 21 - whole_digits):
        nearest = round(abs(score) * 10**places)
        step = max(int(ulp(nearest)), 1)
        for digits in (nearest, nearest + step, nearest - step):
            whole, fraction = divmod(digits, 10**places)
            if _reads_as(text := f"{sign}{whole}.{fraction:0{places}}", score):
                return Number(text)
    return score


def _reads_as(text: str, score: float) -> bool:
    return score_as_the_library_reads(text) == score
