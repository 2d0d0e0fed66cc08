.PHONY: help

# Every target has a comment like the next one above it.
## help: List these targets.
help:
	@awk '/^## [a-z-]+: / { name = $$2; sub(/^## [a-z-]+: /, ""); printf "%-23s %s\n", name, $$0 }' \
		$(MAKEFILE_LIST) | sort
