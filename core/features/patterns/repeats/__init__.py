"""Implements `patterns check`, which finds new code that repeats what the repository already has."""
