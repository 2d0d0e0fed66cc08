.PHONY: test-power

# Keep awake and the power saver against the real daemons. The script names what it lacks.
test-power: $(INSTALLED)-test
	tests/power/private_system.sh $(BIN)/pytest -m slow tests/power
