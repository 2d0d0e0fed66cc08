"""HEAD and the refs beside it, also in a repository that keeps its refs in tables instead of files.

Their format is in git's Documentation/technical/reftable. The hook imports this, so it keeps to `os`.
"""

import os

from .files import read_number, read_part, read_tail

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# Refs are sorted, and capitals come before "refs/", so those that we want are at a table's start.
_START_BYTES = 8192
_LIST_BYTES = 8192  # git merges tables as it goes, and so keeps few
_DELETED, _SYMBOLIC = 0, 3
_HEAD_IS_IN_A_TABLE = b"ref: refs/heads/.invalid"


def read_branch(git_folder: str) -> str:
    """Empty when HEAD is detached."""
    head = read_tail(os.path.join(git_folder, "HEAD"), 4096).strip()
    if head == _HEAD_IS_IN_A_TABLE:
        head = b"ref: " + read_root_refs(git_folder).get(b"HEAD", (0, b""))[1]
    label, _, name = head.partition(b"refs/heads/")
    return name.decode("utf-8", "replace") if label == b"ref: " else ""


def table_list_path(git_folder: str) -> str:
    """The file that is replaced whenever a ref changes."""
    return os.path.join(git_folder, "reftable", "tables.list")


def head_path(git_folder: str) -> str:
    """The file that changes with the branch, however refs are kept."""
    table_list = table_list_path(git_folder)
    return table_list if os.path.exists(table_list) else os.path.join(git_folder, "HEAD")


def read_root_refs(git_folder: str) -> dict[bytes, tuple[int, bytes]]:
    """For HEAD, REBASE_HEAD and the like: the number of its latest update, and its target or commit id."""
    table_list = table_list_path(git_folder)
    refs: dict[bytes, tuple[int, bytes]] = {}
    for file_name in read_tail(table_list, _LIST_BYTES).replace(b"\0", b"").split():  # oldest first
        path = os.path.join(os.path.dirname(table_list), file_name.decode("ascii", "replace"))
        try:
            for name, update, value in _records(read_part(path, 0, _START_BYTES)):
                if name >= b"refs/":
                    break
                refs[name] = (update, value)
        except IndexError:  # damaged, or just merged into another table
            return {}
    return {name: ref for name, ref in refs.items() if ref[1]}


def _records(table: bytes) -> "Iterator[tuple[bytes, int, bytes]]":
    """Each ref's name, update and value, which is empty for a deletion."""
    at = 24 if table[4] == 1 else 28
    id_bytes = 32 if table[24:at] == b"s256" else 20
    first_update, block = int.from_bytes(table[8:16]), 0  # the first block includes the header
    while table.startswith(b"REFT") and table[at : at + 1] == b"r":
        end = block + int.from_bytes(table[at + 1 : at + 4])
        # A block ends in an index, unless it is longer than what was read.
        records_end = end - 2 - 3 * int.from_bytes(table[end - 2 : end])
        at, name = at + 4, b""
        while at < records_end:
            shared, at = read_number(table, at)
            length_and_kind, at = read_number(table, at)
            length, kind = divmod(length_and_kind, 8)
            name = name[:shared] + table[at : at + length]
            update, at = read_number(table, at + length)
            length, at = read_number(table, at) if kind == _SYMBOLIC else (kind * id_bytes, at)
            yield name, first_update + update, b"" if kind == _DELETED else table[at : at + length]
            at += length
        at = block = len(table) - len(table[max(at, end) :].lstrip(b"\0"))  # past the padding
