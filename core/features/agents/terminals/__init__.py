"""Where an agent's terminal is, and going there."""
