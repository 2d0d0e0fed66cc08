.PHONY: test-install test-deb test-frozen

## test-install: Test installing with pipx and uv.
test-install: $(INSTALLED)-test $(INSTALLED)-package
	$(BIN)/pytest -m slow tests/packaging/test_installers.py

## test-deb: Test the Debian package in a scratch system.
test-deb: $(INSTALLED)-test deb
	tests/packaging/scratch-system.sh $(BIN)/python -B -m pytest -p no:cacheprovider -m slow tests/packaging/test_deb.py

## test-frozen: Test the bundled programs on this system.
test-frozen: $(INSTALLED)-test frozen
	$(BIN)/pytest -m slow tests/packaging/test_macos_recipe.py
