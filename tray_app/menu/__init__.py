"""The menu, as data built from a snapshot."""
