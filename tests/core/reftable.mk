.PHONY: test-reftable

# Needs micromamba, because Debian 12's git is older than reftables.
## test-reftable: Test with a git that keeps its refs in tables.
test-reftable: $(INSTALLED)-test .cache/git/bin/git
	PATH="$(CURDIR)/.cache/git/bin:$$PATH" $(BIN)/pytest -m '' tests/core/git

.cache/git/bin/git:
	micromamba create --yes --quiet --prefix $(CURDIR)/.cache/git \
		--override-channels --channel conda-forge 'git>=2.45'
