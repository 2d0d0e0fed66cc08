.PHONY: bench-history pictures

## bench-history: Time the history page.
bench-history: $(INSTALLED)-test
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/history.py

# Redraws the icon sheet, the history page and the menu in docs/images.
## pictures: Redraw the pictures in the docs.
pictures: $(INSTALLED)-test
	PYTHONPATH=tests $(BIN)/python tests/tray_app/history/pictures.py
	PYTHONPATH=tests unshare --map-root-user --pid --fork --mount-proc $(BIN)/python tests/desktop/picture.py
