"""SQLite, its migrations, and the settings file."""
