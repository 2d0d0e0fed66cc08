"""One folder for each feature. This file imports nothing, because every hook passes through it."""
