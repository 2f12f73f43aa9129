"""Model folders that vary the class and the settings, and AutoTokenizer's own results on them.

Set TOKENLOUPE_PYTHON to hold another environment's transformers to the same tests.
"""

import json
import random
import subprocess

from support import configs as c
from tokenloupe.engine.folder import interpreter

GENERIC = ["PreTrainedTokenizerFast", None]
CLASSES = {
    "bert-wordpiece": ["BertTokenizer", "DistilBertTokenizer", "MPNetTokenizer"],
    "gpt2-bytelevel": [
        "GPT2Tokenizer",
        "RobertaTokenizer",
        "Qwen2Tokenizer",
        "GPTNeoXTokenizerFast",
        "CohereTokenizerFast",
    ],
    "llama-bytefallback": ["LlamaTokenizer", "GemmaTokenizer", "CodeLlamaTokenizer"],
    "t5-unigram": ["T5Tokenizer", "XLMRobertaTokenizer", "AlbertTokenizer"],
    "code-bpe": [],
    "chess-wordlevel": [],
}
SWITCHES = """
    add_bos_token add_eos_token add_prefix_space legacy do_lower_case strip_accents
    tokenize_chinese_chars split_special_tokens clean_up_tokenization_spaces
    clean_up_tokenization_spaces_for_bpe_even_though_it_will_corrupt_output
""".split()
MARKERS = ["<pad>", "<turn>", "<Tool>", "Quick Fox", "<turn>x", "<img>"]

# It shares no code with Tokenloupe's worker, so that it can judge it.
ORACLE = """
import json, sys
from transformers import AutoTokenizer

def run(tokenizer, text, pair, special):
    try:
        ids = tokenizer(text, pair, add_special_tokens=special).input_ids
        return [ids, tokenizer.decode(ids), tokenizer.decode(ids, skip_special_tokens=True)]
    except BaseException:
        return [None] * 3

def results(folder, cases):
    try:
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except BaseException:
        return None
    return [run(tokenizer, *case) for case in cases]

answers = [results(*each) for each in json.load(sys.stdin)]
print("\\n" + json.dumps(answers))
"""


def auto_tokenizer_results(folders_and_cases):
    """For each folder, None if it does not load, or the IDs and both decoded texts of each case."""
    question = json.dumps([(str(folder), cases) for folder, cases in folders_and_cases])
    answer = subprocess.run(
        [interpreter(None), "-c", ORACLE],
        input=question,
        capture_output=True,
        text=True,
        check=True,
    )
    return json.loads(answer.stdout.splitlines()[-1])


def sample(name):
    return json.loads((c.SAMPLES / f"{name}.json").read_bytes())


def write_folder(path, tokenizer, **files):
    """Each keyword is a JSON file's name without its suffix."""
    path.mkdir(parents=True, exist_ok=True)
    for name, document in {"tokenizer": tokenizer, **files}.items():
        (path / f"{name}.json").write_text(json.dumps(document))
    return path


def random_folder(path, seed):
    """Returns the folder's special and added tokens."""
    chance = random.Random(seed)

    def sometimes(share=0.25):
        return chance.random() < share

    name = chance.choice([name for name, classes in CLASSES.items() for _ in [None, *classes]])
    tokenizer, files = sample(name), {}
    config = {key: sometimes(0.7) for key in SWITCHES if sometimes(0.35)}
    if tokenizer_class := chance.choice(CLASSES[name] + GENERIC):
        config["tokenizer_class"] = tokenizer_class
    else:
        files["config"] = {"model_type": chance.choice(["llama", "falcon"])}
    contents = [each["content"] for each in tokenizer["added_tokens"]]
    roles = {
        f"{role}_token": chance.choice([*contents, "<pad>"])
        for role in ("bos", "eos", "pad", "unk")
        if sometimes(0.4)
    }
    if sometimes():
        files["special_tokens_map"] = roles
    else:
        config |= roles
    if sometimes():
        config["additional_special_tokens"] = ["<turn>", "<Tool>"]
    if sometimes(0.4):
        listed = [*tokenizer["added_tokens"], *map(c.added, chance.sample(MARKERS, 3))]
        flags = ("lstrip", "rstrip", "single_word", "normalized", "special")
        config["added_tokens_decoder"] = {
            str(each["id"] or 1000 + number): {"content": each["content"]}
            | {flag: each[flag] != sometimes() for flag in flags}
            for number, each in enumerate(listed)
        }
    elif sometimes():
        files["added_tokens"] = {"<img>": 2000}
    if sometimes():
        tokenizer["truncation"], tokenizer["padding"] = c.truncation(6), c.padding(9)
    if sometimes(0.15):
        tokenizer["decoder"] = None
    write_folder(path, tokenizer, tokenizer_config=config, **files)
    return contents + MARKERS
