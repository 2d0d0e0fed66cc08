"""New code that repeats what the repository already has."""
