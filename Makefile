# `make run` and `make test` need only Python 3.11 or later; they set up .venv themselves.
PYTHON ?= python3
VENV ?= .venv
WORKERS ?= 3
BIN := $(VENV)/bin
INSTALLED := $(VENV)/installed

.PHONY: run test lint

## run: Run the tray from this checkout.
run: $(INSTALLED)
	@echo 'For the tidelamp command, open another terminal in this folder and run: . $(BIN)/activate'
	$(BIN)/tidelamp

## test: Run the quick tests.
test: $(INSTALLED)-test
	$(BIN)/pytest -n $(WORKERS) --dist loadfile --no-loadscope-reorder

## lint: Check the style and the types.
lint: $(INSTALLED)-test $(INSTALLED)-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pyright --pythonpath $(BIN)/python

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Tidelamp needs Python 3.11 or later; name one with: make PYTHON=python3.12")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet 'pip>=25.1'
	@echo 'Installing Tidelamp and its libraries into $(VENV); the first time takes about a minute.'
	$(BIN)/python -W ignore -m pip install --quiet --editable '.[all]'
	touch $@

$(INSTALLED)-%: $(INSTALLED)
	$(BIN)/python -m pip install --quiet --group $*
	touch $@

# The slower rigs, benchmarks and packages keep their targets beside their code.
include $(wildcard tests/*/*.mk packaging/*.mk)
