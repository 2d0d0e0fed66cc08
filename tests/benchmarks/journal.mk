.PHONY: bench-scan bench-journal test-pulse-faults

## bench-scan: Time the scan of a large project.
bench-scan: $(INSTALLED)
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/journal_and_scan.py scan

## bench-journal: Time the reading of a large journal.
bench-journal: $(INSTALLED)
	PYTHONPATH=tests $(BIN)/python tests/benchmarks/journal_and_scan.py journal

# 400 kills, a 199 MB journal, two million files, and long mixes of other writers.
## test-pulse-faults: Test pulses against kills, other writers and the limits at full size.
test-pulse-faults: $(INSTALLED)-test
	$(BIN)/pytest -m slow tests/tray_app/cli/test_pulse_faults.py tests/tray_app/cli/test_other_writers.py
