"""The folders that the user named: their list, and the scans of their files."""
