"""Tells what was done in each project: its notes, commits and agents' hours."""
