"""Finds the code that a known pattern can shorten, and writes and scores the replacement."""
