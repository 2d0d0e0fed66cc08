"""Moved."""

from .hook_script import local_folder as local_folder  # SHIM
