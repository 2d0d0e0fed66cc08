"""These names have moved."""

from .listing import NEAR_SECONDS as NEAR_SECONDS  # pyright: ignore  # SHIM
from .listing import note_or_commit as note_or_commit  # pyright: ignore  # SHIM
from .listing import subject_before as subject_before  # pyright: ignore  # SHIM
