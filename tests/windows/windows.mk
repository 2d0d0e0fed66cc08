.PHONY: test-wine test-wine-unit test-wine-exe

test-wine: test-wine-unit test-wine-exe

# CI is unset because Wine has no git, browser or Linux desktop, so the tests that need one must skip.
test-wine-unit: wine-install
	env -u CI xvfb-run --auto-servernum $(WINE) python -m pytest -p no:cacheprovider -n 2 --dist loadfile \
		-m 'not slow and not desktop'

test-wine-exe: $(INSTALLED)-test windows-exe
	$(BIN)/pytest -m slow tests/windows
