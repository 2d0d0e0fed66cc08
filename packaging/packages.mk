.PHONY: wheel deb windows-exe macos-app lint-workflows wine-install

VERSION = $(shell sed -n 's/^VERSION = "\(.*\)"/\1/p' core/version.py)
WHEEL = dist/tidelamp-$(VERSION)-py3-none-any.whl
SDIST = dist/tidelamp-$(VERSION).tar.gz
WINE := packaging/windows/wine.sh

# The wheel is built from the sdist, which proves that the sdist is whole.
wheel: $(INSTALLED)-package
	$(BIN)/python -m build --quiet --outdir dist .
	$(BIN)/twine check --strict $(WHEEL) $(SDIST)

deb: wheel
	$(BIN)/python packaging/build_deb.py $(WHEEL) dist

# On Linux, through Wine. docs/install.md has the commands for Windows itself.
windows-exe: wine-install
	$(WINE) python packaging/frozen/freeze.py

wine-install: .cache/wine/ready wheel
	$(WINE) python -m pip install --quiet --no-index --no-deps --force-reinstall $(WHEEL)

.cache/wine/ready: pyproject.toml packaging/windows/set-up-wine.sh packaging/windows/new-prefix.sh | $(INSTALLED)-package
	packaging/windows/set-up-wine.sh $(BIN)/uv
	touch $@

macos-app:
	@test "$$(uname)" = Darwin || { echo "Tidelamp.app can only be built on macOS" >&2; exit 1; }
	$(MAKE) frozen

# The same recipe for this system, in an environment that holds nothing else.
.PHONY: frozen
frozen: wheel
	$(BIN)/python -m venv --clear --without-pip build/freezer
	$(BIN)/python -m pip --python build/freezer install --quiet --group freeze '$(WHEEL)[all]'
	build/freezer/bin/python packaging/frozen/freeze.py

lint-workflows: .cache/actionlint/bin/actionlint
	.cache/actionlint/bin/actionlint -shellcheck .cache/actionlint/bin/shellcheck
	.cache/actionlint/bin/shellcheck packaging/windows/*.sh

.cache/actionlint/bin/actionlint:
	micromamba create --yes --quiet --prefix $(CURDIR)/.cache/actionlint \
		--override-channels --channel conda-forge actionlint shellcheck
