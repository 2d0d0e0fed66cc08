"""What is using the processor, and agents that go on using it after their turn."""
