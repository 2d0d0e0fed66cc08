"""Watches whether the battery lasts long enough, keeps the machine awake, and holds the power saver."""
