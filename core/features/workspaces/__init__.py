"""Keeps the list of projects, maps a path to its project, and scans projects' files."""
