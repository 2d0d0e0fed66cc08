.PHONY: check-wheels test-oldest

OLDEST := .venv-oldest
UV = $(BIN)/uv --quiet --system-certs

# The tests that reach each library. A new library needs one here.
LIBRARY_TESTS := $(addprefix tests/, \
	icons \
	core/system/test_dbus.py core/formats core/store/test_settings.py \
	core/system/test_folders.py core/system/test_x11.py core/engine/test_outbox.py core/features/battery/logs \
	core/features/battery/sources/test_read.py core/features/machine core/features/agents/test_traces.py \
	core/features/drain/test_real_loads.py \
	core/features/history/test_export.py core/features/reminders \
	core/features/workspaces/test_scan.py core/features/patterns/repeats \
	$(addprefix core/features/patterns/test_, guards.py library.py discovery.py sources.py) \
	tray_app/agents/test_mcp.py tray_app/history/test_history_command.py tray_app/cli/test_field_strength.py \
	desktop/test_backend.py)

## check-wheels: Check that every library has a wheel for each system.
check-wheels: $(INSTALLED)-resolve
	$(BIN)/python packaging/check_wheels.py

# On the oldest Python too, because old libraries have no wheels for new ones.
## test-oldest: Test with the oldest libraries that are allowed.
test-oldest: $(INSTALLED)-resolve
	$(UV) venv --clear --python 3.11 $(OLDEST)
	$(BIN)/python packaging/oldest.py > $(OLDEST)/pins.txt
	$(UV) pip install --python $(OLDEST) --constraints $(OLDEST)/pins.txt --group test --editable '.[all]'
	$(OLDEST)/bin/pytest -n $(WORKERS) --dist loadfile $(LIBRARY_TESTS)
	$(OLDEST)/bin/pytest -m slow tests/packaging/test_tour.py
