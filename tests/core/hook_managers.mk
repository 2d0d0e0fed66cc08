.PHONY: test-hook-managers
MANAGERS := $(abspath $(VENV))/hook-managers

# Needs npm.
## test-hook-managers: Test `connect git` beside husky, lefthook and pre-commit.
test-hook-managers: $(INSTALLED)-test
	npm install --silent --ignore-scripts --prefix $(MANAGERS) husky@9 lefthook@2
	$(BIN)/python -m venv $(MANAGERS)/python
	$(MANAGERS)/python/bin/pip install --quiet 'pre-commit>=4,<5'
	PATH="$(MANAGERS)/node_modules/.bin:$(MANAGERS)/python/bin:$$PATH" \
		$(BIN)/pytest -m slow tests/core/features/agents/connect/test_hook_managers.py
