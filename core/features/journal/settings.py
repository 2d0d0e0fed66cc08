"""These names have moved."""

from .reading import weights_of as weights_of  # pyright: ignore  # SHIM
