"""Moved to `view`."""

from .view import LOG_PULSE as LOG_PULSE  # SHIM
from .view import NAME_LENGTH as NAME_LENGTH  # SHIM
from .view import NOTE_LENGTH as NOTE_LENGTH  # SHIM
from .view import SHOW_MENU as SHOW_MENU  # SHIM
from .view import Action as Action  # SHIM
from .view import Item as Item  # SHIM
from .view import Menu as Menu  # SHIM
from .view import MenuRow as MenuRow  # SHIM
from .view import choosing as choosing  # SHIM
from .view import joined as joined  # SHIM
from .view import plain_rows as plain_rows  # SHIM
from .view import separator as separator  # SHIM
from .view import setting_row as setting_row  # SHIM
