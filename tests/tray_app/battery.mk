.PHONY: test-battery-cases

## test-battery-cases: Test the battery readers on recorded cases.
test-battery-cases: $(INSTALLED)-test
	$(BIN)/pytest -m slow tests/tray_app/cli/test_battery_command.py
