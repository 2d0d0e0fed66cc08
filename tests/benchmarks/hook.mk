.PHONY: bench-hook

## bench-hook: Time the agents' hook.
bench-hook: $(INSTALLED)
	$(BIN)/python tests/benchmarks/hook.py
