"""How alive a workspace is: the reading, the journal of pulses and the scan of its files."""
