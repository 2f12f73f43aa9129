"""Trains the five model-style samples in sample_configs/ on scripts/sample_text.txt.

The library's trainers break some ties at random, so each run gives slightly different files.
"""

import json
from pathlib import Path
from typing import Any

from tokenizers import Regex, Tokenizer, decoders, models, normalizers, pre_tokenizers, trainers
from tokenizers.processors import ByteLevel, TemplateProcessing

from tokenloupe.engine.schema.document import write
from tokenloupe.engine.text.byte_alphabet import byte_token

HERE = Path(__file__).parent
SAMPLES = HERE.parent / "sample_configs"
LINES = (HERE / "sample_text.txt").read_text(encoding="utf-8").splitlines()


def template(tokenizer: Any, single: str, pair: str, *names: str) -> Any:
    special_tokens = [(name, tokenizer.token_to_id(name)) for name in names]
    return TemplateProcessing(single=single, pair=pair, special_tokens=special_tokens)


def bert_style() -> Any:
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    tokenizer.decoder = decoders.WordPiece()
    specials = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
    trainer = trainers.WordPieceTrainer(vocab_size=420, special_tokens=specials)
    tokenizer.train_from_iterator(LINES, trainer)
    tokenizer.post_processor = template(
        tokenizer, "[CLS] $A [SEP]", "[CLS] $A [SEP] $B:1 [SEP]:1", "[CLS]", "[SEP]"
    )
    return tokenizer


def gpt2_style() -> Any:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.post_processor = ByteLevel(trim_offsets=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=600,
        special_tokens=["<|endoftext|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
    )
    tokenizer.train_from_iterator(LINES, trainer)
    return tokenizer


def llama_style() -> Any:
    # As in SentencePiece, merges are learnt inside words, and the result has no pre-tokenizer.
    learner = Tokenizer(models.BPE())
    learner.pre_tokenizer = pre_tokenizers.Metaspace()
    specials = ["<unk>", "<s>", "</s>"]
    reserved = [*specials, *map(byte_token, range(256))]
    learner.train_from_iterator(LINES, trainers.BpeTrainer(vocab_size=680, special_tokens=reserved))
    learnt = json.loads(learner.to_str())["model"]
    merges = [tuple(merge) for merge in learnt["merges"]]
    tokenizer = Tokenizer(
        models.BPE(learnt["vocab"], merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True)
    )
    tokenizer.add_special_tokens(specials)
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Prepend("▁"), normalizers.Replace(" ", "▁")]
    )
    tokenizer.post_processor = template(tokenizer, "<s> $A", "<s> $A <s>:1 $B:1", "<s>")
    tokenizer.decoder = decoders.Sequence(
        [
            decoders.Replace("▁", " "),
            decoders.ByteFallback(),
            decoders.Fuse(),
            decoders.Strip(" ", 1),
        ]
    )
    return tokenizer


def t5_style() -> Any:
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.normalizer = normalizers.Sequence(
        [normalizers.Nmt(), normalizers.NFKC(), normalizers.Replace(Regex(" {2,}"), " ")]
    )
    tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
        [pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()]
    )
    tokenizer.decoder = decoders.Metaspace()
    specials = ["<pad>", "</s>", "<unk>", "<extra_id_0>", "<extra_id_1>"]
    trainer = trainers.UnigramTrainer(vocab_size=400, special_tokens=specials, unk_token="<unk>")
    tokenizer.train_from_iterator(LINES, trainer)
    tokenizer.post_processor = template(tokenizer, "$A </s>", "$A </s> $B </s>", "</s>")
    return tokenizer


def chat_style() -> Any:
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    names = ["begin", "end", "pad", "turn", "think", "answer", "call"]
    trainer = trainers.BpeTrainer(
        vocab_size=800,
        special_tokens=[f"<|{name}|>" for name in names],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
    )
    example = json.loads((SAMPLES / "chat/conversation.json").read_bytes())
    words = [json.dumps(example), *(each["content"] for each in example["messages"]), "tools"]
    tokenizer.train_from_iterator([*LINES, *words * 5], trainer)
    return tokenizer


if __name__ == "__main__":
    for name, train in {
        "bert-wordpiece": bert_style,
        "gpt2-bytelevel": gpt2_style,
        "llama-bytefallback": llama_style,
        "t5-unigram": t5_style,
        "chat/tokenizer": chat_style,
    }.items():
        text = write(json.loads(train().to_str()), pretty=True)
        (SAMPLES / f"{name}.json").write_text(text + "\n", encoding="utf-8")
