"""Finds the terminal in which an agent runs, goes to it, and tells whether it has the focus."""
