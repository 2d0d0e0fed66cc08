"""Thins, exports and erases what Tidelamp has stored."""
