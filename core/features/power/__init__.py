"""Making the battery last, and keeping the machine awake."""
