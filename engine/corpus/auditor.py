"""The part of an audit that runs in a worker: tallies each batch, and summarizes the sum."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from heapq import nlargest, nsmallest
from typing import Any

from tokenloupe.engine import gc_pause
from tokenloupe.engine.chat import shared_length
from tokenloupe.engine.corpus.conversations import Templates, content_of, count_answers
from tokenloupe.engine.corpus.counting import BatchCounts, RowCounter
from tokenloupe.engine.corpus.records import (
    Answers,
    ChangedRow,
    Counts,
    Example,
    FailedRow,
    Lengths,
    Limit,
    LongRow,
    Loss,
    TokenCount,
    TokenizerAudit,
    WordCost,
)
from tokenloupe.engine.corpus.rows import Batch
from tokenloupe.engine.corpus.subject import Subject
from tokenloupe.engine.corpus.tally import MAX_EXAMPLES, Tally
from tokenloupe.engine.errors import TokenizerError
from tokenloupe.engine.jobs import Shared
from tokenloupe.engine.limits import MAX_TEXT_CHARACTERS
from tokenloupe.engine.text.byte_alphabet import readable_text
from tokenloupe.engine.text.script_detection import main_script
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.vocabulary.token_text import TokenSpelling

MAX_TOKENS_LISTED = 50
EXAMPLE_CHARACTERS = 600  # of the example for each character, word and group
DECODED_CHARACTERS = 60
MAX_WORD_CHARACTERS = 200  # without a pre-tokenizer, a whole row is one word

Groups = Mapping[str, Sequence[int]]  # each group's rows, as indexes into a batch


@gc_pause.paused()
def tally_batch(auditors: Sequence[Shared[Auditor]], batch: Batch) -> list[Tally]:
    is_chat = not isinstance(batch.texts[0], str)
    contents = list(map(content_of, batch.texts)) if is_chat else batch.texts
    groups = defaultdict(list)
    for at, name in enumerate(batch.groups if batch.groups[0] else map(main_script, contents)):
        groups[name].append(at)
    sizes = list(map(len, contents))
    return [each.get().tally(batch, groups, sizes) for each in auditors]


def summarize(auditor: Shared[Auditor], tally: Tally) -> TokenizerAudit:
    return auditor.get().summarize(tally)


@dataclass(eq=False)
class Auditor:
    """Audits with one tokenizer. Each worker keeps its own copy from batch to batch."""

    name: str
    tokenizer: Shared[Tokenizer]
    limit: Limit | None
    templates: Templates | None  # for conversations
    special_tokens: int  # that are added to each row

    @classmethod
    def of(cls, subject: Subject, max_length: int | None, has_messages: bool) -> Auditor:
        templates = Templates.of(subject) if has_messages else None
        special = 0 if has_messages else subject.special_tokens_per_row()  # a template writes them
        limit = subject.limit(max_length)
        return cls(subject.name, Shared(subject.tokenizer), limit, templates, special)

    @cached_property
    def counter(self) -> RowCounter:
        return RowCounter(self.tokenizer.get())

    @cached_property
    def spelling(self) -> TokenSpelling:
        return TokenSpelling.of(self.tokenizer.get().pipeline)

    def tally(self, batch: Batch, groups: Groups, sizes: Sequence[int]) -> Tally:
        templates, texts = self.templates, batch.texts
        texts, masks, errors = _rendered(templates, texts) if templates else (texts, {}, {})
        usable = ["" if at in errors else t for at, t in enumerate(texts)] if errors else texts
        counts = self.counter.count(usable)
        counts.errors |= errors

        def example(at: int) -> Example:
            return Example(batch.numbers[at], texts[at])

        def example_of(at: int, part: str) -> Example:
            text = texts[at]
            position = text.find(part) if part in text else text.lower().find(part)
            return Example(batch.numbers[at], text, max(position, 0)).around(EXAMPLE_CHARACTERS)

        tally = Tally(token_counts=counts.token_counts)
        lengths, lost, errors = counts.lengths, counts.lost, counts.errors
        for at in sorted(lost):
            for key, number in lost[at].items():
                if key not in tally.lost:
                    tally.lost_examples[key] = example_of(at, key.character)
                tally.lost[key] += number
        for name, rows in groups.items():
            tally.groups[name], shown = _sums(counts, rows, sizes)
            first_lost = min(lost[shown]).character if shown in lost else ""
            tally.group_examples[name] = example_of(shown, first_lost)
        counted: Sequence[int] = range(len(texts))
        if errors:
            counted = [at for at in counted if at not in errors]
        tally.lengths = Counter(map(lengths.__getitem__, counted))
        tally.longest_rows = [
            LongRow(lengths[at] + self.special_tokens, example(at))
            for at in nlargest(MAX_EXAMPLES, counted, key=lengths.__getitem__)
        ]
        tally.unknown_tokens = sum(counts.unknown_tokens.values())
        changed = [at for at in counts.changed if at not in errors] if errors else counts.changed
        tally.changed_rows = len(changed)
        tally.changed = list(map(example, nsmallest(MAX_EXAMPLES, changed)))
        tally.failures = [
            FailedRow(errors[at], example(at).around(MAX_TEXT_CHARACTERS))
            for at in nsmallest(MAX_EXAMPLES, errors)
        ]
        for word in counts.costly_words:
            shown_word = self._readable(word.text).strip()
            tally.words[word.text] = word, example_of(word.first_row, shown_word)
        tally.answers = count_answers([(masks[at], example(at)) for at in masks], self.limit)
        return tally

    def summarize(self, tally: Tally) -> TokenizerAudit:
        used = tally.token_counts
        entries = set(self.tokenizer.get().get_vocab().values())
        unused = entries.difference(used)
        commonest = nsmallest(MAX_TOKENS_LISTED, used, key=lambda each: (-used[each], each))
        lengths = {n + self.special_tokens: rows for n, rows in sorted(tally.lengths.items())}
        answers: Answers | None = tally.answers if self.templates else None
        return TokenizerAudit(
            name=self.name,
            total=reduce(Counts.plus, tally.groups.values()),
            groups=tally.groups,
            group_examples=tally.group_examples,
            unknown_tokens=tally.unknown_tokens,
            special_tokens_per_row=self.special_tokens,
            lengths=Lengths(lengths),
            limit=self.limit,
            longest_rows=tuple(tally.longest_rows),
            losses=tuple(sorted(self._losses(tally), key=_loss_order)),
            changed_rows=tally.changed_rows,
            changed=tuple(map(self._changed, tally.changed)),
            failures=tuple(tally.failures),
            token_counts=dict(used),
            commonest_tokens=tuple(self._token(each, used[each]) for each in commonest),
            entries=len(entries),
            unused_entries=len(unused),
            unused=tuple(self._token(each, 0) for each in nsmallest(MAX_TOKENS_LISTED, unused)),
            costly_words=tuple(
                WordCost(self._readable(word.text), word.tokens, word.occurrences, example)
                for word, example in tally.words.values()
            ),
            answers=answers,
        )

    def _losses(self, tally: Tally) -> Iterator[Loss]:
        alone = self.counter.count([key.character for key in tally.lost]).lost
        for at, (key, number) in enumerate(tally.lost.items()):
            yield Loss(*key, number, key in alone.get(at, ()), tally.lost_examples[key])

    def _changed(self, example: Example) -> ChangedRow:
        ids = self.counter.ids(example.text)
        decoded = self.tokenizer.get().trace_decode(ids, skip_special_tokens=False).decoded
        at = shared_length(example.text, decoded or "")
        rest = decoded and decoded[at : at + DECODED_CHARACTERS]
        return ChangedRow(example._replace(position=at), rest)

    def _token(self, token_id: int, occurrences: int) -> TokenCount:
        tokenizer = self.tokenizer.get()
        token = tokenizer.id_to_token(token_id) or ""
        is_added = token_id in tokenizer.pipeline.added.tokens
        text = readable_text(token) if self.spelling.is_byte_level and not is_added else token
        return TokenCount(token_id, token, text, occurrences)

    def _readable(self, word: str) -> str:
        plain = TokenSpelling(self.spelling.is_byte_level, self.spelling.marker)
        text = plain.text(word[: 4 * MAX_WORD_CHARACTERS + 4])  # a character has up to 4 bytes
        return text if len(text) <= MAX_WORD_CHARACTERS else f"{text[:MAX_WORD_CHARACTERS]}…"


def _loss_order(loss: Loss) -> tuple[bool, int, str, str]:
    return not loss.is_lost_alone, -loss.occurrences, loss.character, loss.fate


def _rendered(
    templates: Templates, rows: Sequence[dict[str, Any]]
) -> tuple[list[str], dict[int, list[int]], dict[int, str]]:
    """Returns the rows' texts, and by index their masks and errors."""
    texts, masks, errors = [], {}, {}
    for at, row in enumerate(rows):
        try:
            text, masks[at] = templates.render(row)
        except TokenizerError as error:
            text, errors[at] = content_of(row), str(error)
        texts.append(text)
    return texts, masks, errors


def _sums(counts: BatchCounts, rows: Sequence[int], sizes: Sequence[int]) -> tuple[Counts, int]:
    """Sums one group. Also returns its first row that loses text, or else its first row."""
    lossy = list(filter(counts.lost.__contains__, rows)) if counts.lost else []
    failed = list(filter(counts.errors.__contains__, rows)) if counts.errors else []
    lost = {"unknown": 0, "dropped": 0}
    for at in lossy:
        for (_, fate), number in counts.lost[at].items():
            lost[fate] += number
    sums = Counts(
        rows=len(rows),
        characters=sum(map(sizes.__getitem__, rows)) - sum(map(sizes.__getitem__, failed)),
        tokens=sum(map(counts.lengths.__getitem__, rows)),
        unknown_characters=lost["unknown"],
        dropped_characters=lost["dropped"],
        lossy_rows=len(lossy),
        failed_rows=len(failed),
    )
    return sums, min(lossy[:1] + failed[:1], default=rows[0])
