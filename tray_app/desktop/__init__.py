"""What Tidelamp asks of the desktop besides a place in the tray."""
