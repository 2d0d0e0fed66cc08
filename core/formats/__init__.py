"""Reading and writing text, JSON, TOML and times."""
