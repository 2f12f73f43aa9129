"""The files of a model folder that Tokenloupe reads."""

TOKENIZER_NAME = "tokenizer.json"
CONFIG_NAME = "tokenizer_config.json"
