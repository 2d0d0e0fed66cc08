.PHONY: test-rewrites test-script-tools test-real-projects test-ollama bench-patterns

# 20,000 random programs, run before and after.
## test-rewrites: Run random programs before and after each rewrite.
test-rewrites: $(INSTALLED)-test
	$(BIN)/pytest -m slow -s tests/core/features/patterns/test_differential.py

SCRIPT_TOOLS := $(abspath $(VENV))/script-tools

# Needs npm, for Prettier and TypeScript.
## test-script-tools: Test rewrites through Prettier and TypeScript.
test-script-tools: $(INSTALLED)-test
	npm install --silent --ignore-scripts --prefix $(SCRIPT_TOOLS) prettier@3 typescript@7
	PATH="$(SCRIPT_TOOLS)/node_modules/.bin:$$PATH" $(BIN)/pytest -m slow -s tests/patterns/test_script_tools.py

# Downloads a few projects with pip and runs their own suites three times each.
## test-real-projects: Test rewrites against real projects' own suites.
test-real-projects: $(INSTALLED)-test
	$(BIN)/pytest -m slow -s tests/patterns/test_real_projects.py

# Needs micromamba. Keeps Ollama and a 135M-parameter model in .cache/ollama.
## test-ollama: Test with a real model server.
test-ollama: $(INSTALLED)-test
	$(BIN)/pytest -m slow -s tests/patterns/test_ollama.py

## bench-patterns: Time the scan for patterns.
bench-patterns: $(INSTALLED)-lint
	$(BIN)/python tests/benchmarks/patterns.py
