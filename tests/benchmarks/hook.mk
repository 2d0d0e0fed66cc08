.PHONY: bench-hook

bench-hook: $(INSTALLED)
	$(BIN)/python tests/benchmarks/hook.py
