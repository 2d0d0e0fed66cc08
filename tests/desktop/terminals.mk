# Going to an agent in Plasma, both by X11 and by the script that KWin on Wayland needs.
.PHONY: test-kwin

## test-kwin: Test going to an agent's terminal in KWin.
test-kwin: $(INSTALLED)-test
	$(BIN)/pytest tests/desktop/test_terminals.py -m slow
