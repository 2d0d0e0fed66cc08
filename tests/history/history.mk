.PHONY: bench-history pictures

bench-history: $(INSTALLED)-test
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/history.py

# Redraws the icon sheet and the history page in docs/images.
pictures: $(INSTALLED)-test
	PYTHONPATH=tests $(BIN)/python tests/history/pictures.py
