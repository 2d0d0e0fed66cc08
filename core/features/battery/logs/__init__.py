"""Reads battery logs that other programs recorded."""
