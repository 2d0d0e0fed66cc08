"""How the icon looks: its style, and the label beside it."""
