"""Reads the machine's sensors, and shows every belief in the Beliefs submenu."""
