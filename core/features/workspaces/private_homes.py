"""Its names have moved."""

from .workspace import key_of as key_of  # SHIM
from .workspace import private_home as private_home  # SHIM
from .workspace import queue_folder as queue_folder  # SHIM
