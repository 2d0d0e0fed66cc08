"""What no hook reports, learnt from a run's process and from the agent's own files."""
