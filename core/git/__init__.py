"""Reading git's own files, and running git so that it only reads."""
