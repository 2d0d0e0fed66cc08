"""Notifications about agents: what they need of the user, and their limits."""
