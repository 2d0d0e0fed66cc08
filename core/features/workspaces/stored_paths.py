"""Its names have moved."""

from .workspace import as_unicode as as_unicode  # SHIM
from .workspace import is_folder as is_folder  # SHIM


def path_fields(path: object) -> dict[str, str]:
    return {"path": str(path)}
