"""The one body that the menu, the commands and agents all read."""
