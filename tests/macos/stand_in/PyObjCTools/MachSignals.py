"""pystray imports it, for a loop that Tidelamp does not use."""
