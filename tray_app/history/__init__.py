"""Builds the history page."""
