"""Checks for truncation, padding and dropout saved in the file."""

from itertools import cycle, islice

from tokenloupe.engine.diagnosis.context import Context
from tokenloupe.engine.diagnosis.finding import Fix, put
from tokenloupe.engine.diagnosis.registry import Code, Findings, check
from tokenloupe.engine.stages.models import BPE

TRUNCATION = Code("truncation-saved", "warning", "Every text is truncated to a saved length.")
TRUNCATION_FAILS = Code("truncation-fails", "error", "Encoding fails on a text that is too long.")
PADDING = Code("padding-saved", "warning", "Every text is padded to a saved length.")
BATCH_PADDING = Code("batch-padding-saved", "note", "Every batch is padded to its longest text.")
DROPOUT = Code("dropout-saved", "warning", "Merges are skipped at random on every call.")

MAX_EXAMPLE_WORDS = 1000


@check(80)
def truncation(context: Context) -> Findings:
    for placed in context.pipeline.truncation:
        setting = placed.component
        length = setting.max_length
        words = islice(cycle(context.words), length + 2)
        example = " ".join(words) if length < MAX_EXAMPLE_WORDS else None
        fix = Fix("Remove it, and set a limit in each call.", [put("/truncation", None)], True)
        message = f"Every text is silently truncated to {length:,} tokens, a limit in the file."
        yield TRUNCATION.at("/truncation", message, example, fix)

        processors = (each.component for each in context.pipeline.post_processors)
        room = length - sum(each.special_count(False) for each in processors)
        if room > 0 and setting.strategy == "OnlySecond":
            message = "Encoding fails on a single long text: OnlySecond needs a pair."
            fix = Fix("Use LongestFirst.", [put("/truncation/strategy", "LongestFirst")])
            yield TRUNCATION_FAILS.at("/truncation/strategy", message, example, fix)
        elif context.is_layout_1 and setting.stride >= room > 0:
            message = f"Long texts fail: the stride must be less than the {room:,} tokens kept."
            fix = Fix("Set the stride to 0.", [put("/truncation/stride", 0)])
            yield TRUNCATION_FAILS.at("/truncation/stride", message, example, fix)


@check(80)
def padding(context: Context) -> Findings:
    for placed in context.pipeline.padding:
        setting = placed.component
        words, patch = "Remove it, and pad each batch as it is made.", [put("/padding", None)]
        cause = "This padding was saved in the file, so it applies to every call."
        if setting.strategy == "BatchLongest" and not setting.pad_to_multiple_of:
            message = f"The texts of a batch are padded to the longest of them. {cause}"
            yield BATCH_PADDING.at("/padding", message, fix=Fix(words, patch))
            continue
        fixed, multiple = setting.strategy, setting.pad_to_multiple_of
        length = f"a multiple of {multiple:,}" if fixed == "BatchLongest" else f"{fixed:,}"
        message = f"Even a short text gives {length} IDs, so token counts are wrong. {cause}"
        yield PADDING.at("/padding", message, context.words[0], Fix(words, patch, True))


@check(80)
def dropout(context: Context) -> Findings:
    model = context.model
    if isinstance(model, BPE) and model.dropout:
        effect = "IDs vary from call to call" if model.dropout < 1 else "No merge is applied"
        message = f"{effect}. Dropout, which is meant for training, was saved in the file."
        fix = Fix("Disable dropout.", [put("/model/dropout", None)], True)
        yield DROPOUT.at("/model/dropout", message, context.sentence, fix)
