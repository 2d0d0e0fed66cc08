.PHONY: test-as-macos

# The whole app as darwin, over a stand-in for AppKit. `make test` runs the quick ones.
## test-as-macos: Test the whole app over a stand-in for macOS.
test-as-macos: $(INSTALLED)-test
	$(BIN)/pytest -m '' tests/macos
