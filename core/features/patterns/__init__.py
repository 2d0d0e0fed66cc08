"""Finds where code repeats itself, proposes shorter forms, and learns from what is accepted."""
