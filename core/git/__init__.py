"""Reads repositories, from git's small text files or by running git, and never changes them."""
