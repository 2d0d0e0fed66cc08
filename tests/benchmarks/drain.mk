.PHONY: bench-drain

## bench-drain: Measure the cost of finding the busiest programs.
bench-drain: $(INSTALLED)
	$(BIN)/python tests/benchmarks/drain.py
