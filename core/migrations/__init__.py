"""Opens what earlier releases stored or installed. No other folder knows their formats."""
