"""Asks git about the active project, for the menu."""
