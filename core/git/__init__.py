"""Reading git's own files, without running git."""
