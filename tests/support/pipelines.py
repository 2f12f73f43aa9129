"""Random pipelines of every component and option, and texts that reach into their corners."""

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
    """`chance` is a `random.Random`, or Hypothesis's stand-in for one."""

    def __init__(self, chance):
        self.chance = chance

    def pick(self, *choices):
        return self.chance.choice(choices)

    def flag(self, odds=0.5):
        return self.chance.random() < odds

    def several(self, make, most):
        return [make() for _ in range(self.chance.randint(0, most))]

    def text(self):
        return "".join(self.several(lambda: self.pick(*CHARACTERS, *SNIPPETS), 16))

    def arguments(self):
        return self.text(), self.text() if self.flag(0.35) else None, self.flag(0.75)

    def config(self):
        def slot(make, key):
            def sequence():
                return c.typed("Sequence", **{key: self.several(member, 3)})

            def member():
                return sequence() if self.flag(0.05) else make()

            return self.pick(lambda: None, make, make, sequence)()

        return c.config(
            self.pick(self.bpe, self.bpe, self.wordpiece, self.wordlevel, self.unigram)(),
            added_tokens=self.several(self.added_token, 3),
            normalizer=slot(self.normalizer, "normalizers"),
            pre_tokenizer=slot(self.pre_tokenizer, "pretokenizers"),
            post_processor=slot(self.post_processor, "processors"),
            decoder=slot(self.decoder, "decoders"),
            truncation=self.truncation() if self.flag(0.3) else None,
            padding=self.padding() if self.flag(0.3) else None,
        )

    def flags(self, *names, odds=0.5):
        return {name: self.flag(odds) for name in names}

    def added_token(self):
        content = self.pick("<s>", "[M]", "ab", "a", " a", "b ", "é", "<unk>", "\n", "f", "AB", "")
        flags = self.flags("single_word", "lstrip", "rstrip", odds=0.25)
        return c.added(content, **flags, **self.flags("normalized", "special"))

    def replace(self):
        return c.replace(self.pick(*PATTERNS), self.pick("", " ", "▁", "b", "aé"))

    def byte_level(self):
        return c.byte_level(self.flag(), self.flag(), use_regex=self.flag())

    def metaspace(self):
        scheme = self.pick("always", "first", "never")
        return c.metaspace(scheme, split=self.flag(), replacement=self.pick("▁", "▁", "_"))

    def normalizer(self):
        plain = ["NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt", "ByteLevel"]
        bert = self.flags("clean_text", "handle_chinese_chars", "lowercase")
        return self.pick(
            *map(c.typed, plain),
            c.typed("BertNormalizer", **bert, strip_accents=self.pick(None, True, False)),
            c.typed("Strip", **self.flags("strip_left", "strip_right")),
            c.typed("Prepend", prepend=self.pick("▁", " ", "ab")),
            self.replace(),
            self.replace(),
            SMALL_MAP,
        )

    def pre_tokenizer(self):
        return self.pick(
            *map(c.typed, ["Whitespace", "WhitespaceSplit", "BertPreTokenizer", "UnicodeScripts"]),
            self.byte_level(),
            self.metaspace(),
            c.split(self.pick(*PATTERNS), self.pick(*BEHAVIORS), self.flag(0.3)),
            c.split(self.pick(*PATTERNS), self.pick(*BEHAVIORS), self.flag(0.3)),
            c.typed("Punctuation", behavior=self.pick(*BEHAVIORS)),
            c.typed("Digits", individual_digits=self.flag()),
            c.typed("CharDelimiterSplit", delimiter=self.pick(*" a-é")),
            c.typed("FixedLength", length=self.pick(1, 2, 5)),
        )

    def letters(self):
        return [letter for letter in LETTERS if self.flag(0.85)]

    def words(self):
        return [
            self.pick(*"abc▁Ġ") + "".join(self.several(lambda: self.pick(*"abc1"), 2))
            for _ in range(12)
        ]

    def byte_tokens(self):
        return self.pick([], BYTE_TOKENS, BYTE_TOKENS, BYTE_TOKENS[:0xC0])

    def bpe(self):
        prefix, suffix = self.pick(None, None, "", "##"), self.pick(None, None, "", "</w>")
        letters = self.letters()
        firsts = [*letters, *"aabb"]
        others = [(prefix or "") + letter for letter in firsts]
        lasts = [token + (suffix or "") for token in firsts + others]
        tokens, merges = firsts + others + lasts, []
        for _ in range(self.chance.randint(0, 25)):
            rights = [
                token for token in tokens if token.startswith(prefix or "") and " " not in token
            ]
            left, right = self.pick(*(t for t in tokens if " " not in t)), self.pick(*rights)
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
        scores = {
            entry: self.pick(-1.0, -2.0, -3.0, -0.1, -0.2, -2.7182818284590451) for entry in entries
        }
        return c.unigram(scores, unk_id=self.pick(0, 0, 0, 0, 1, None), byte_fallback=self.flag())

    def post_processor(self):
        ends = {"cls": ["<s>", 901], "sep": ["</s>", 902]}
        single = self.pick("A", "<s> A </s>", "<s> A", "A:2 x+yy:1", "A A:1", "<s>")
        pair = self.pick("A B:1", "<s> A </s> B:1 </s>:1", "B A:1", "A x+yy B", "A", "A B A:2")
        return self.pick(
            c.template(single, pair),
            c.template(single, pair),
            c.typed("BertProcessing", **ends),
            c.typed("RobertaProcessing", **ends, **self.flags("trim_offsets", "add_prefix_space")),
            self.byte_level(),
        )

    def decoder(self):
        return self.pick(
            *map(c.typed, ["ByteFallback", "Fuse"]),
            self.byte_level(),
            self.metaspace(),
            self.replace(),
            c.typed("WordPiece", prefix=self.pick("##", "", "a"), cleanup=self.flag()),
            c.typed("BPEDecoder", suffix=self.pick("</w>", "", "a")),
            c.typed(
                "Strip", content=self.pick(*" a"), start=self.pick(0, 1, 2), stop=self.pick(0, 1)
            ),
            c.typed(
                "CTC",
                pad_token=self.pick("<s>", "a", ""),
                word_delimiter_token=self.pick("b", "▁", ""),
                cleanup=self.flag(),
            ),
        )

    def truncation(self):
        strategy = self.pick("LongestFirst", "LongestFirst", "OnlyFirst", "OnlySecond")
        return c.truncation(
            self.chance.randint(0, 14), self.pick(0, 0, 1, 2), strategy, self.side()
        )

    def padding(self):
        return c.padding(self.pick(None, 4, 20), self.side(), self.pick(None, 0, 8))

    def side(self):
        return self.pick("Left", "Right")
