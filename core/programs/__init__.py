"""Running other programs, and Tidelamp's own commands."""
