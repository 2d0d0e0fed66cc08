"""Reads source files: their text, syntax trees, tokens and variables."""
