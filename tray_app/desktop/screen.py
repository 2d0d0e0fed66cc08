"""The engine's `Desktop`: all that a feature's action may do on the screen."""

from .clipboard import copy_text
from .dialogs import ask_choice, ask_folder, ask_text, ask_text_or, ask_yes_no, show_text
from .opener import open_path

__all__ = [
    "ask_choice",
    "ask_folder",
    "ask_text",
    "ask_text_or",
    "ask_yes_no",
    "copy_text",
    "open_path",
    "show_text",
]
