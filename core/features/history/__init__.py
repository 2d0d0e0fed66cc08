"""The past: thinning it, summing it up, exporting it and erasing it."""
