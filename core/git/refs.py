"""Moved to `files`."""

import os

from .files import read_branch as read_branch  # SHIM


def head_path(git_folder: str) -> str:
    """Return the file that changes with the branch, however refs are kept."""
    table_list = os.path.join(git_folder, "reftable", "tables.list")
    return table_list if os.path.exists(table_list) else os.path.join(git_folder, "HEAD")
