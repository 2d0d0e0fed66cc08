"""Its names have moved."""

from .workspace import as_unicode as as_unicode  # SHIM
from .workspace import is_folder as is_folder  # SHIM
