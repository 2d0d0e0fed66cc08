"""One tick, what a feature is, and the one authority. Nothing here names a feature."""
