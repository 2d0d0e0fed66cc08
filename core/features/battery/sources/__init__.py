"""Reads the battery: psutil gives the base reading, and the source of each system completes it."""
