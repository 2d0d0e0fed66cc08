"""Moved to `decoding`."""

from .decoding import parse_toml as parse_toml  # SHIM
from .decoding import tidied as tidied  # SHIM
