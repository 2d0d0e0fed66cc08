.PHONY: bench-forecast bench-forecast-pieces bench-battery

# Any recorded logs will do: make bench-forecast LOGS='mine.csv theirs.csv'
LOGS ?= $(wildcard $(or $(TIDELAMP_TEST_DATA),../shared)/battery/traces/*.csv)

## bench-forecast: Score the battery forecast on recorded logs.
bench-forecast: $(INSTALLED)
	$(BIN)/python tests/benchmarks/forecast.py $(LOGS)

## bench-forecast-pieces: Score the parts of the battery forecast on recorded logs.
bench-forecast-pieces: $(INSTALLED)
	$(BIN)/python tests/benchmarks/forecast_pieces.py $(LOGS)

## bench-battery: Time a battery reading.
bench-battery: $(INSTALLED)
	battery=$$(mktemp -d) && trap 'rm -r "$$battery"' EXIT && \
	tests/desktop/rigs/with-battery.sh "$$battery" $(BIN)/python tests/benchmarks/battery_speed.py
