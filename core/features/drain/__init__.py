"""Finds what is using the processor, and warns of agents that go on using it after their turn."""
