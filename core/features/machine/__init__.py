"""The machine itself, one sensor to a file, and every belief in words."""
