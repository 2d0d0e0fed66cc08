.PHONY: bench-drain

bench-drain: $(INSTALLED)
	$(BIN)/python tests/benchmarks/drain.py
