"""What git says of the active workspace, for the menu."""
