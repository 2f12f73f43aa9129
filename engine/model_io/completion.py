"""Compares a prompt and its completion, encoded joined and apart."""

from dataclasses import dataclass
from functools import partial

from tokenloupe.engine.chat import shared_length
from tokenloupe.engine.text.alignment import Span
from tokenloupe.engine.tokenizer import Tokenizer
from tokenloupe.engine.trace.encoding import Encoding
from tokenloupe.engine.vocabulary.entries import Entries

MAX_CUTS_TRIED = 20


@dataclass(frozen=True)
class Completion:
    text: str
    cut: int  # the prompt's length
    joined: Encoding
    apart: tuple[Encoding, Encoding]
    safe_cut: int | None  # the last, up to `cut`, whose two parts give the joined IDs

    @property
    def differing(self) -> tuple[range, range]:
        """The tokens that differ: of the joined text, and of the two parts."""
        joined, apart = list(self.joined.ids), [*self.apart[0].ids, *self.apart[1].ids]
        head = shared_length(joined, apart)
        tail = shared_length(joined[head:][::-1], apart[head:][::-1])
        return range(head, len(joined) - tail), range(head, len(apart) - tail)

    def find_stop(self, stop: str) -> tuple[Span, list[int]] | None:
        """Returns a stop string's first span in the completion, and the tokens across its ends."""
        if not stop or (start := self.text.find(stop, max(self.cut - len(stop) + 1, 0))) < 0:
            return None
        end = start + len(stop)
        spans = enumerate(self.joined.spans)
        return (start, end), [at for at, (a, b) in spans if a < start < b or a < end < b]


def join_completion(tokenizer: Tokenizer, prompt: str, completion: str) -> Completion:
    """Encodes without special tokens, truncation or padding."""
    encode = partial(Entries(tokenizer).unlimited.encode, add_special_tokens=False)
    text = prompt + completion
    joined = encode(text)
    edges = {edge for span in joined.spans for edge in span if 0 < edge < len(prompt)}
    cuts = [len(prompt), *sorted(edges, reverse=True)[:MAX_CUTS_TRIED]]
    safe = (at for at in cuts if [*encode(text[:at]).ids, *encode(text[at:]).ids] == [*joined.ids])
    apart = encode(prompt), encode(completion)
    return Completion(text, len(prompt), joined, apart, next(safe, None))
