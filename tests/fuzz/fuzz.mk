.PHONY: fuzz

FUZZ_SECONDS ?= 60

# An input that fails is kept as build/fuzz/TARGET-crash-*.
## fuzz: Fuzz each of Tidelamp's own parsers.
fuzz: $(INSTALLED)-test $(INSTALLED)-fuzz
	export PYTHONPATH=tests; targets=$$($(BIN)/python tests/fuzz/fuzz.py) && for target in $$targets; do \
		$(BIN)/python tests/fuzz/fuzz.py $$target -max_total_time=$(FUZZ_SECONDS) -timeout=20 || exit 1; \
	done
