PYTHON ?= python3
VENV ?= .venv
BIN = $(abspath $(VENV))/bin
# One worker per core. The tests start Python many times, so it must be allowed to cache bytecode.
# pytest would take seconds to rewrite every installed package that has a plugin.
PYTEST = PYTHONDONTWRITEBYTECODE= PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 $(BIN)/pytest -p xdist \
	-n auto --maxprocesses 4 --dist worksteal

.PHONY: run test test-quick lint bench

run: $(VENV)/installed
	$(BIN)/tokenloupe $(ARGS)

test: $(VENV)/installed-dev $(VENV)/tokenizers-1.0/installed
	$(PYTEST) $(ARGS)

test-quick: $(VENV)/installed-dev $(VENV)/tokenizers-1.0/installed
	$(PYTEST) -m "not (browser or hub or install or slow)" --ignore tests/browser $(ARGS)

bench: $(VENV)/installed-dev $(VENV)/tokenizers-1.0/installed
	$(BIN)/python -m tokenloupe.benchmarks $(ARGS)

# mypy cannot see through an editable install, so it reaches the root by a link named tokenloupe.
lint: $(VENV)/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	mkdir -p .typecheck && ln -sfn .. .typecheck/tokenloupe
	cd .typecheck && $(BIN)/mypy --strict --config-file ../pyproject.toml -m tokenloupe.app \
		-p tokenloupe.engine -p tokenloupe.render -p tokenloupe.ui -p tokenloupe.cli -p tokenloupe.pages \
		-p tokenloupe.scripts -p tokenloupe.benchmarks

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Tokenloupe needs Python 3.11 or later. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install -e ".[transformers]"
	touch $@

# The last two are test oracles that come with real files. Their requirements would hold numpy back.
$(VENV)/installed-dev: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install -e ".[dev]"
	$(BIN)/python -m pip install --no-deps mistral-common==1.13.1 llama-models==0.3.0
	touch $@ $(VENV)/installed

# The oracle for layout 2.0. It has the same name as the one for layout 1.0, so it lives apart.
$(VENV)/tokenizers-1.0/installed: | $(VENV)/pyvenv.cfg
	$(BIN)/python -m venv $(@D)
	$(@D)/bin/python -m pip install tokenizers==1.0.0
	touch $@
