"""Random pipelines of every component and option, and texts that reach into their corners."""

import random

from support import configs as c
from support.charsmap import SMALL_MAP

CHARACTERS = [*"aaabbbcAB   12.,'-_\n", *"é中あİßﬁＡ½😀▁Ġ\t\x01\u0301\u0323\u200d\u00a0"]
SNIPPETS = ["ab", "abc", "<s>", "[M]", " 's", "do not", "##", "<0x61>", "<unk>", "e\u0301", "\r\n"]
PATTERNS = [" ", "a", "ab", "", "-", "▁", "é"] + [
    "re:" + source
    for source in [
        *(r"\s+", r"\d", r"\w+", "a*", "", "|a", "b$", "^a", "$", r"\b", " {2,}", "(?i)ab"),
        *(r"\p{L}+|\p{N}{1,3}", r"[^\s\p{L}]", r"(?<=a)b", r"\s+(?!\S)", r"(a)\1", "(?m)b."),
    ]
]
BEHAVIORS = ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
BYTE_TOKENS = [f"<0x{byte:02X}>" for byte in range(256)]
LETTERS = [*"abcAB12.,'- \né中▁Ġ", "Ã", "©", "\u0301", "f", "i", "e"]


class Generator:
    """Layout 1.0. `chance` needs only `randint`, so Hypothesis can stand in for a `Random`."""

    def __init__(self, chance):
        self.chance = chance
        self.alphabet = LETTERS
        # Vocabularies take hundreds of choices, which are not worth shrinking one by one.
        self.bulk = random.Random(chance.randint(0, 9999))

    def pick(self, *choices):
        return choices[self.chance.randint(0, len(choices) - 1)]

    def make(self, *makers):
        """One of several components. A name stands for one with no fields."""
        maker = self.pick(*makers)
        return c.typed(maker) if isinstance(maker, str) else maker()

    def flag(self, odds=0.5):
        return self.chance.randint(0, 19) >= 20 * (1 - odds)

    def several(self, make, most):
        return [make() for _ in range(self.chance.randint(0, most))]

    def text(self):
        count = self.pick(4, 8, 12, 16, 6, 10, 2, 1, 0)
        return "".join(self.pick(*CHARACTERS, *SNIPPETS) for _ in range(count))

    def arguments(self):
        return self.text(), self.text() if self.flag(0.35) else None, self.flag(0.75)

    def slot(self, make, key):
        def sequence():
            return c.typed("Sequence", **{key: self.several(member, 3)})

        def member():
            return sequence() if self.flag(0.05) else make()

        return self.make(lambda: None, make, make, sequence)

    def config(self):
        return c.config(
            self.make(self.bpe, self.bpe, self.wordpiece, self.wordlevel, self.unigram),
            added_tokens=self.several(self.added_token, 3),
            normalizer=self.slot(self.normalizer, "normalizers"),
            pre_tokenizer=self.slot(self.pre_tokenizer, "pretokenizers"),
            post_processor=self.slot(self.post_processor, "processors"),
            decoder=self.slot(self.decoder, "decoders"),
            truncation=self.truncation() if self.flag(0.3) else None,
            padding=self.padding() if self.flag(0.3) else None,
        )

    def flags(self, *names, odds=0.5):
        return {name: self.flag(odds) for name in names}

    def added_token(self):
        content = self.pick("<s>", "[M]", "ab", "a", " a", "b ", "é", "<unk>", "\n", "f", "AB", "")
        flags = self.flags("single_word", "lstrip", "rstrip", odds=0.25)
        return c.added(content, **flags, **self.flags("normalized", "special"))

    def pattern(self):
        return c.pattern(self.pick(*PATTERNS))

    def replace(self):
        content = self.pick("", " ", "▁", "b", "aé")
        return c.typed("Replace", pattern=self.pattern(), content=content)

    def split(self):
        behavior = self.pick(*BEHAVIORS)
        return c.typed("Split", pattern=self.pattern(), behavior=behavior, invert=self.flag(0.3))

    def byte_level(self):
        return c.byte_level(self.flag(), self.flag(), use_regex=self.flag())

    def metaspace(self):
        scheme = self.pick("always", "first", "never")
        return c.metaspace(scheme, split=self.flag(), replacement=self.pick("▁", "▁", "_"))

    def normalizer(self):
        return self.make(
            *("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"),
            lambda: c.typed(
                "BertNormalizer",
                **self.flags("clean_text", "handle_chinese_chars", "lowercase"),
                strip_accents=self.pick(None, True, False),
            ),
            lambda: c.typed("Strip", **self.flags("strip_left", "strip_right")),
            lambda: c.typed("Prepend", prepend=self.pick("▁", " ", "ab", "")),
            *(self.replace, self.replace, lambda: SMALL_MAP),
        )

    def pre_tokenizer(self):
        return self.make(
            *("Whitespace", "WhitespaceSplit", "BertPreTokenizer", "UnicodeScripts"),
            *(self.byte_level, self.metaspace, self.split, self.split),
            lambda: c.typed("Punctuation", behavior=self.pick(*BEHAVIORS)),
            lambda: c.typed("Digits", individual_digits=self.flag()),
            lambda: c.typed("CharDelimiterSplit", delimiter=self.pick(*" a-é")),
            lambda: c.typed("FixedLength", length=self.pick(1, 2, 5, 1, 2, 0)),
        )

    def letters(self):
        return [letter for letter in self.alphabet if self.bulk.random() < 0.85]

    def words(self):
        choose = self.bulk.choices
        return ["".join(choose("abc▁Ġ") + choose("abc1", k=size % 3)) for size in range(12)]

    def byte_tokens(self):
        return self.pick([], BYTE_TOKENS, BYTE_TOKENS, BYTE_TOKENS[:0xC0])

    def bpe(self):
        prefix, suffix = self.pick(None, None, "", "##"), self.pick(None, None, "", "</w>")
        letters = self.letters()
        firsts = [*letters, *"aabb"]
        others = [(prefix or "") + letter for letter in firsts]
        lasts = [token + (suffix or "") for token in firsts + others]
        tokens, merges = firsts + others + lasts, []
        for _ in range(self.bulk.randint(0, 25)):
            rights = [
                token for token in tokens if token.startswith(prefix or "") and " " not in token
            ]
            left = self.bulk.choice([token for token in tokens if " " not in token])
            right = self.bulk.choice(rights)
            merges.append(f"{left} {right}")
            tokens += [left + right[len(prefix or "") :]] * 3
        return c.bpe(
            ["<unk>", *tokens, *self.words(), *self.byte_tokens()],
            merges,
            unk_token=self.pick(None, "<unk>", "<unk>"),
            continuing_subword_prefix=prefix,
            end_of_word_suffix=suffix,
            dropout=self.pick(None, None, None, 0.0, 1.0),
            **self.flags("fuse_unk", "byte_fallback", "ignore_merges"),
        )

    def wordpiece(self):
        prefix, entries = self.pick("##", "##", ""), self.letters() + self.words()
        return c.wordpiece(entries + [prefix + each for each in entries], prefix, self.pick(3, 100))

    def wordlevel(self):
        return c.wordlevel(self.letters() + self.words())

    def unigram(self):
        entries = self.letters() + self.words() + self.byte_tokens()
        choices = (-1.0, -2.0, -3.0, -0.1, -0.2, -2.7182818284590451)
        scores = {entry: self.bulk.choice(choices) for entry in entries}
        return c.unigram(scores, unk_id=self.pick(0, 0, 0, 0, 1, None), byte_fallback=self.flag())

    def template(self):
        single = self.pick("A", "<s> A </s>", "<s> A", "A:2 x+yy:1", "A A:1", "<s>")
        pair = self.pick("A B:1", "<s> A </s> B:1 </s>:1", "B A:1", "A x+yy B", "A", "A B A:2")
        return c.template(single, pair)

    def post_processor(self):
        ends = {"cls": ["<s>", 901], "sep": ["</s>", 902]}
        flags = "trim_offsets", "add_prefix_space"
        return self.make(
            *(self.template, self.template, self.byte_level),
            lambda: c.typed("BertProcessing", **ends),
            lambda: c.typed("RobertaProcessing", **ends, **self.flags(*flags)),
        )

    def decoder(self):
        return self.make(
            *("ByteFallback", "Fuse", self.byte_level, self.metaspace, self.replace),
            lambda: c.typed("WordPiece", prefix=self.pick("##", "", "a"), cleanup=self.flag()),
            lambda: c.typed("BPEDecoder", suffix=self.pick("</w>", "", "a")),
            lambda: c.typed(
                "Strip", content=self.pick(*" a"), start=self.pick(0, 1, 2), stop=self.pick(0, 1)
            ),
            lambda: c.typed(
                "CTC",
                pad_token=self.pick("<s>", "a", ""),
                word_delimiter_token=self.pick("b", "▁", ""),
                cleanup=self.flag(),
            ),
        )

    def truncation(self):
        strategy = self.pick("LongestFirst", "LongestFirst", "OnlyFirst", "OnlySecond")
        return c.truncation(
            14 - self.chance.randint(0, 14), self.pick(0, 0, 1, 2), strategy, self.side()
        )

    def padding(self):
        return c.padding(self.pick(None, 4, 20), self.side(), self.pick(None, 0, 8))

    def side(self):
        return self.pick("Left", "Right")


class Layout2Generator(Generator):
    """Mostly what the layout was made for, and now and then an old-style component."""

    def config(self):
        marker = self.make(lambda: None, "PrefixSpace", self.piece_metaspace, self.piece_metaspace)
        return super().config() | {"version": "2.0", "piece_normalizer": marker}

    def piece_metaspace(self):
        return c.typed(
            "Metaspace",
            replacement=self.pick("▁", "▁", "_", " "),
            prepend=self.pick("always", "first", "never"),
            whitespace_match=self.pick("only_space", "any_unicode"),
        )

    def added_token(self):
        return super().added_token() | self.flags("control")

    def pattern(self):
        return c.pattern(self.pick(*PATTERNS), self.pick("oniguruma", "fancy_regex"))

    def slot(self, make, key):
        if key == "pretokenizers" and self.flag(0.15):
            members = self.make(
                lambda: [c.typed("WhitespaceSplit"), self.metaspace()],
                lambda: [self.byte_level(), c.typed("Digits", **self.flags("individual_digits"))],
                lambda: [self.metaspace(), self.pre_tokenizer()],
            )
            return c.typed("Sequence", pretokenizers=members)
        return super().slot(make, key)

    def bpe(self):
        # A byte-level model that had both a space and Ġ would pick between them at random.
        left_out = self.pick(*"   Ġ")
        self.alphabet = [letter for letter in LETTERS if letter != left_out]
        model = super().bpe() | self.flags("byte_level")
        return model | {"dropout": None} if self.flag(0.9) else model

    def wordpiece(self):
        return super().wordpiece() | {"max_input_chars_per_word": self.pick(100, 3, None)}

    def template(self):
        if self.flag(0.2):
            return super().template()

        def item(**content):
            return content | self.pick({}, {"type_id": 1}, {"type_id": 2}, {"type_id": 300})

        def ids():
            return self.several(lambda: item(ids=self.several(lambda: self.pick(1, 2, 901), 2)), 1)

        return c.typed(
            "TemplateProcessing",
            single=[*ids(), item(seq="A"), *ids()],
            pair=[*ids(), item(seq="A"), *ids(), item(seq="B"), *ids()],
        )
