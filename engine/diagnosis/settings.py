"""Settings that belong to one call, and were saved in the file."""

from __future__ import annotations

from collections.abc import Iterator

from tokenloupe.engine.diagnosis.finding import Code, Finding, Fix, put
from tokenloupe.engine.diagnosis.subject import Subject
from tokenloupe.engine.stages.models import BPE

TRUNCATION = Code("truncation-saved", "warning", "Every text is cut off at a length.")
TRUNCATION_FAILS = Code("truncation-fails", "error", "Encoding fails on a text that is too long.")
PADDING = Code("padding-saved", "warning", "Every text is padded to a length.")
BATCH_PADDING = Code("batch-padding-saved", "note", "Every batch is padded to its longest text.")
DROPOUT = Code("dropout-saved", "warning", "Merges are skipped at random on every call.")

LONGEST_EXAMPLE = 1000  # in words


def truncation(subject: Subject) -> Iterator[Finding]:
    for placed in subject.pipeline.truncation:
        setting = placed.component
        length = setting.max_length
        words = (
            (list(subject.words) * (length // 3 + 2))[: length + 2]
            if length < LONGEST_EXAMPLE
            else []
        )
        example = " ".join(words) or None
        fix = Fix("Remove it, and ask for a limit in each call.", [put("/truncation", None)], True)
        message = (
            f"A text is cut down to {length:,} tokens with no warning. This limit was saved in the "
            "file, so it applies to every call."
        )
        yield TRUNCATION.at("/truncation", message, example, fix)

        processors = (each.component for each in subject.pipeline.post_processors)
        room = length - sum(each.special_count(False) for each in processors)
        if room > 0 and setting.strategy == "OnlySecond":
            message = "Encoding fails on a single long text: OnlySecond cuts only a second one."
            fix = Fix("Use LongestFirst.", [put("/truncation/strategy", "LongestFirst")])
            yield TRUNCATION_FAILS.at("/truncation/strategy", message, example, fix)
        elif subject.is_layout_1 and setting.stride >= room > 0:
            message = (
                f"Encoding fails on a text that is too long: the stride, {setting.stride:,}, must "
                f"be less than the {room:,} tokens that the text may keep."
            )
            fix = Fix("Set the stride to 0.", [put("/truncation/stride", 0)])
            yield TRUNCATION_FAILS.at("/truncation/stride", message, example, fix)


def padding(subject: Subject) -> Iterator[Finding]:
    for placed in subject.pipeline.padding:
        setting = placed.component
        words, patch = "Remove it, and pad each batch as it is made.", [put("/padding", None)]
        cause = "This padding was saved in the file, so it applies to every call."
        if setting.strategy == "BatchLongest" and not setting.pad_to_multiple_of:
            message = f"The texts of a batch are padded to the longest of them. {cause}"
            yield BATCH_PADDING.at("/padding", message, fix=Fix(words, patch))
            continue
        is_fixed = setting.strategy != "BatchLongest"
        length = (
            f"{setting.strategy:,}" if is_fixed else f"a multiple of {setting.pad_to_multiple_of:,}"
        )
        message = f"Even a short text gives {length} IDs, so token counts are wrong. {cause}"
        yield PADDING.at("/padding", message, subject.words[0], Fix(words, patch, True))


def dropout(subject: Subject) -> Iterator[Finding]:
    model = subject.model
    if isinstance(model, BPE) and model.dropout:
        effect = (
            "The same text gets other IDs on each call" if model.dropout < 1 else "Nothing merges"
        )
        message = f"{effect}. Dropout, which is meant for training, was saved in the file."
        fix = Fix("Switch dropout off.", [put("/model/dropout", None)], True)
        yield DROPOUT.at("/model/dropout", message, subject.sentence, fix)
