"""Starting at login: a file per system."""
