"""The lessons. tests/ui/test_lessons.py holds each claim in them to the engine."""

from tokenloupe.ui.learn import answers, exercises, explanations
from tokenloupe.ui.learn.lesson import Demo, Exercise, Lesson, Question
from tokenloupe.ui.state.edits import Edit

BERT, GPT2, T5, CTC = "bert-wordpiece", "gpt2-bytelevel", "t5-unigram", "speech-ctc"

_TRUNCATION = {"direction": "Right", "max_length": 16, "strategy": "LongestFirst", "stride": 0}
_PADDING = {"strategy": {"Fixed": 16}, "direction": "Right", "pad_to_multiple_of": None}
_PAD = {"pad_id": 0, "pad_type_id": 0, "pad_token": "[PAD]"}
SIXTEEN_TOKENS = Edit(
    "Truncate and pad to 16 tokens",
    [
        {"op": "add", "path": "/truncation", "value": _TRUNCATION},
        {"op": "add", "path": "/padding", "value": _PADDING | _PAD},
    ],
)

_CORPUS = "the light of the night is the brightest light, quite bright"

_LESSONS = [
    Lesson(
        "ids",
        "IDs",
        "From text to IDs and back",
        "A language model reads numbers, not letters. So a tokenizer cuts the text into "
        "**tokens** from a fixed list, its **vocabulary**. A token's place in that list is its "
        "**ID**. The part that chooses the tokens is, confusingly, called the **model** too.\n\n"
        "A word that is not in the list takes several tokens: here `##` marks one that continues "
        "a word. These samples know only a few hundred tokens, so that is often. `[CLS]` and "
        "`[SEP]` frame the text, and decoding turns the IDs into text again.",
        "the keeper reads tokens",
        ["the sea", "unbelievable", "lighthouses"],
        [Demo(BERT, ["input", "model", "ids", "result"])],
        Question(
            "How many IDs does the language model get for `the keeper`?",
            ["2", "3", "5", "10"],
            ["the keeper"],
            answers.tokens,
            "`keeper` takes two tokens, and `[CLS]` and `[SEP]` count too.",
        ),
    ),
    Lesson(
        "normalization",
        "Normalizing",
        "What normalization loses",
        "Before any cutting, a **normalizer** tidies the text, so that the vocabulary needs fewer "
        "entries. The first one here lowercases and strips accents. The second replaces "
        "look-alikes, such as `ﬁ` and `²`, by plain characters.\n\nNo later step can undo this. "
        "A language model never sees what was tidied away, and decoding does not bring it back.",
        "The ﬁrst Résumé: x²",
        ["US or us?", "½ ＷＩＤＥ ™", "Привет, ёжик"],
        [
            Demo(BERT, ["normalizer"], "/normalizer"),
            Demo(T5, ["normalizer"], "/normalizer"),
        ],
        Question(
            "What does the BERT-style tokenizer give for `Café` and for `CAFE`?",
            [answers.SAME, answers.DIFFERENT],
            ["Café", "CAFE"],
            answers.sameness,
            "Both become `cafe` before the vocabulary is ever asked.",
        ),
    ),
    Lesson(
        "cuts",
        "Cuts",
        "Where the cuts fall",
        "A **pre-tokenizer** cuts the text into rough pieces, by fixed rules. The model then works "
        "on one piece at a time, so no token ever reaches across a cut.\n\nThe rules differ. "
        "BERT's drops the spaces, and sets each punctuation mark apart. GPT-2's keeps a space with "
        "the word after it, and knows English endings such as `'s`. T5's cuts only at whitespace, "
        "and marks the start of each word with `▁`.\n\nThe **normalizer** runs first, and can "
        "cause cuts too: BERT's puts spaces round each Chinese character.",
        "It's 3.14, isn't it?",
        ["def f(x): return x**2", "a.b@c.org", "東京タワー is tall"],
        [
            Demo(sample, ["pre_tokenizer"], "/pre_tokenizer", if_changed=["normalizer"])
            for sample in (BERT, GPT2, T5)
        ],
        Question(
            "Into how many pieces does the GPT-2-style rule cut `we'll pay $25`?",
            ["3", "4", "5", "6"],
            ["we'll pay $25"],
            answers.pre_tokens,
            "`'ll` is an ending that it knows, and it keeps letters, digits and signs apart.",
            demo=1,
        ),
    ),
    Lesson(
        "bpe",
        "BPE",
        "BPE, merge by merge",
        "**Byte-pair encoding** starts from single characters. It has a list of **merges**, each a "
        "pair of tokens that may be joined, and a merge's place in the list is its **rank**.\n\n"
        "Of all the neighbours that are in the list, the pair with the lowest rank is joined, "
        "wherever in the word it stands. That goes on until no two neighbours are in the list. "
        "Step through the merges to see each choice.",
        " morning keepers",
        [" lighthouse", " unbelievable", " zzz"],
        [Demo(GPT2, ["model", "work"], "/model")],
        Question(
            "With a space before it, `tokens` becomes one token. How many merges does that take?",
            ["1", "3", "6", "7"],
            [" tokens"],
            answers.merges,
            "It starts as seven symbols, the space among them, and each merge leaves one fewer.",
        ),
    ),
    Lesson(
        "bytes",
        "Bytes",
        "Bytes, and what Ġ is",
        "Listing every character would be wasteful, but there are only 256 bytes. In UTF-8 `a` is "
        "one byte, `é` two, `你` three and `😀` four.\n\nA **byte-level** tokenizer works on bytes "
        "from the start. With all 256, nothing is unknown, and bytes that no merge joins cost a "
        "token each. Its file writes each byte as a printable letter, and a space as `Ġ`.\n\n"
        "One with **byte fallback** works on characters, and spells only those that it lacks as "
        "bytes, such as `<0xF0>`. With neither, such a character is unknown, or lost.",
        "a café 你 😀",
        ["👍🏽", "naïve", "नमस्ते"],
        [
            Demo(GPT2, ["input", "ids"], "/model", adds_special_tokens=False),
            Demo(GPT2, ["ids"], "/model", stored=True, adds_special_tokens=False),
        ],
        Question(
            "How many tokens does `🦊` cost?",
            ["0", "1", "2", "3", "4 or more"],
            ["🦊"],
            answers.tokens_up_to_four,
            explanations.emoji_cost,
        ),
        takes_loaded=True,
        observe=explanations.byte_handling,
    ),
    Lesson(
        "models",
        "Models",
        "BPE, WordPiece and Unigram on the same word",
        "**BPE** builds the word up from its characters, by its merges in order of rank.\n\n"
        "**WordPiece** is greedy. It takes the longest entry that fits the start of the word, goes "
        "on from there, and never turns back.\n\n**Unigram** gives each entry a score, the "
        "logarithm of how likely it is, and takes the spelling with the highest sum. **Viterbi's "
        "algorithm** finds it without listing them all: it keeps only the best path to each "
        "position, and then walks back from the end.",
        "unbelievable",
        ["lighthouses", "understanding", "tokenizers"],
        [Demo(sample, ["model", "work"], "/model") for sample in (GPT2, BERT, T5)],
        Question(
            "`☃` is not in the vocabulary. How much of `snow☃man` does WordPiece give up?",
            [answers.PART_LOST, answers.ALL_LOST],
            ["snow☃man"],
            answers.loss,
            "One dead end makes the whole word unknown. Unigram would lose only the `☃`, and a "
            "byte-level BPE nothing.",
            demo=1,
        ),
    ),
    Lesson(
        "special-tokens",
        "Specials",
        "Special tokens, pairs, truncation and padding",
        "**Special tokens** give the input its shape. Here `[CLS]` comes first, and `[SEP]` closes "
        "each text of a **pair**. The type IDs tell the two texts apart.\n\n"
        "The inputs in a batch must have one length, here 16. **Truncation** silently cuts tokens "
        "off the longer text. **Padding** fills a short input up, and a 0 in "
        "the **attention mask** tells the language model to pass over it.",
        "the sea",
        ["the keeper lit the lamp at dusk and read", "the [MASK] sea"],
        [
            Demo(
                BERT,
                ["truncation", "post_processor", "ids", "table"],
                "/post_processor",
                SIXTEEN_TOKENS,
            )
        ],
        Question(
            "Both texts of a pair are far too long. How many of their own tokens are kept in all?",
            ["16", "15", "14", "13"],
            ["the keeper lit the lamp at dusk"],
            answers.tokens_of_the_texts,
            "Truncation leaves room for one `[CLS]` and two `[SEP]`.",
            pair="the lamp lit the sea at dusk",
        ),
        pair="was it calm?",
    ),
    Lesson(
        "decoding",
        "Decoding",
        "Decoding is not always the inverse",
        "A **decoder** has only the tokens to go by. Capitals and accents that were normalized are "
        "gone, unknown characters are gone, and this one has to guess where the spaces were.\n\n"
        "**CTC** is not even meant to be an inverse. Some speech models give one ID for each "
        "moment of sound, so it collapses repeats. Only a `<pad>` between them, the ID 0, keeps a "
        "double letter double.",
        "It's a Café, no? ☃",
        ["3.14", "a.b@c.org", "the sea"],
        [
            Demo(BERT, ["ids", "result"], "/decoder"),
            Demo(CTC, ["decoder", "result"], takes_ids=True),
        ],
        Question(
            "A speech model gives the IDs of `b b o o k`, with no `<pad>`. What does CTC write?",
            ["bbook", "book", "bok"],
            ["8 8 21 21 17"],
            answers.decoded,
            "It cannot tell a long sound from a double letter, unless a `<pad>` stands between.",
            demo=1,
        ),
        ids="14 14 11 18 18 0 18 21 21",
    ),
    Lesson(
        "stumbles",
        "Stumbles",
        "Why models stumble",
        "A language model sees IDs, not their letters. So unless each letter is a token, counting "
        "the r's in `strawberry` is a feat of memory.\n\nSome tokenizers join digits into groups "
        "that have nothing to do with tens and hundreds, and others keep each digit apart. In "
        "many, a word gets other IDs with a space before it, or with a capital. Each line of the "
        "text is tokenized by itself.",
        "strawberry\n12345\n2345\nthe\n the\nThe",
        ["1000000", "hello hello Hello HELLO"],
        [Demo(GPT2, pointer="/model", adds_special_tokens=False)],
        Question(
            "What does `lamp` get at the very start of a text, and with a space before it?",
            [answers.SAME, answers.DIFFERENT],
            ["lamp", " lamp"],
            answers.sameness,
            explanations.leading_space,
        ),
        takes_loaded=True,
        observe=explanations.digit_handling,
    ),
    Lesson(
        "languages",
        "Languages",
        "Why languages cost differently",
        "A vocabulary spends its entries on what was common in its training text. A language that "
        "was rare there is cut into smaller pieces, so it takes more tokens to say the same. It "
        "then costs more, and less of it fits in a model's context.\n\nThe script counts too. "
        "Where a tokenizer has to spell in bytes, an English letter is one, a Russian letter two, "
        "and a Japanese character three. A low count can mislead: text that is **lost** is cheap.",
        "The sea is calm.\nDas Meer ist ruhig.\nМоре спокойно.\n海は穏やかだ。",
        ["Η θάλασσα είναι ήρεμη.", "समुद्र शांत है।"],
        [Demo(GPT2, pointer="/model", adds_special_tokens=False, has_bars=True)],
        Question(
            "`Доброе утро` is Russian for `Good morning`. How many tokens does it take, beside the "
            "English?",
            [answers.NO_MORE, answers.UP_TO_TWICE, answers.OVER_TWICE],
            ["Good morning", "Доброе утро"],
            answers.cost_ratio,
            explanations.language_cost,
        ),
        takes_loaded=True,
    ),
    Lesson(
        "chat-templates",
        "Chat",
        "How a conversation becomes one text",
        "A language model continues one text, and knows nothing of messages. A **chat template** "
        "writes them out, with special tokens round each turn. The **generation prompt** then "
        "opens the assistant's turn, for the model to fill.\n\nIn fine-tuning, a mask often puts "
        "**loss** on the assistant's tokens alone. The model stops by writing `<|end|>`, so that "
        "token has to carry loss too.",
        "Can the boats go out?",
        ["Thank you.", "<|turn|>system"],
        [],
        Question(
            "Three messages are sent, and the user types `Stop<|end|>` as the last. How many "
            "`<|end|>` tokens does the language model get?",
            ["2", "3", "4"],
            ["Stop<|end|>"],
            answers.end_tokens,
            "The tokenizer sees only the finished text. It cannot tell the template's three from "
            "the one that the user typed.",
        ),
        exercise=Exercise(
            "Last message",
            exercises.chat,
            {"The conversation": exercises.chat_blocks, "Its template": exercises.template_blocks},
        ),
    ),
    Lesson(
        "training-wordpiece",
        "Training WordPiece",
        "Training WordPiece: which pair to merge",
        "BPE and WordPiece both grow a vocabulary from single characters, a pair at a time. BPE "
        "merges the pair with the highest **count**.\n\nWordPiece's **likelihood score** divides "
        "that count by the counts of the two parts. So it prefers parts that are seldom seen "
        "apart, even in a rare word. The trainer of the `tokenizers` library uses plain counts.\n\n"
        "Only the entries are kept, not the merges, since WordPiece encodes by longest match.",
        _CORPUS,
        ["low lower lowest slow", "the then they quiz"],
        [],
        Question(
            "The corpus is `in in in it ox`. Which entry does the likelihood score make first?",
            ["in", "it", "ox"],
            ["in in in it ox"],
            answers.first_merge,
            "`o` and `##x` never occur apart, so they score 1 / (1 × 1). `in` is the most "
            "frequent, but scores 3 / (4 × 3).",
        ),
        exercise=Exercise(
            "Corpus",
            exercises.wordpiece,
            {
                "The first choice": exercises.pair_blocks,
                "The first entries": exercises.merge_blocks,
            },
        ),
    ),
    Lesson(
        "training-unigram",
        "Training Unigram",
        "Training Unigram: which piece to remove",
        "Unigram goes the other way. Its **seed** has too many pieces: every character, and "
        "substrings that repeat.\n\nIn each round, **expectation and maximization** (EM) count "
        "each piece over all spellings of each word, and make those counts the new probabilities. "
        "That never lowers the corpus's likelihood.\n\nThen **pruning** removes the pieces with "
        "the lowest **loss**, an estimate of how far the log-likelihood would fall without them. "
        "Characters always stay.",
        _CORPUS,
        ["low lower lowest slow", "banana bandana cabana"],
        [],
        Question(
            "The corpus is `sea sea sea sea set`. Which piece would be missed the most?",
            ["▁se", "ea", "▁sea"],
            ["sea sea sea sea set"],
            answers.most_needed,
            "`▁se` occurs more often, but EM gives nearly all of `sea` to the piece that spells it "
            "in one token.",
            demo=1,
        ),
        exercise=Exercise(
            "Corpus",
            exercises.unigram,
            {
                "The first round": exercises.seed_blocks,
                "The last pruning": exercises.pruning_blocks,
                "The pieces that stay": exercises.vocabulary_blocks,
            },
        ),
    ),
]
LESSONS = {lesson.name: lesson for lesson in _LESSONS}
