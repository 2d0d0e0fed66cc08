"""Lets the user choose the icon's style and the label beside it."""
