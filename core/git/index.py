"""Whether git's index holds an unresolved conflict. The format is in `man gitformat-index`."""

from .files import read_number

_HEADER_BYTES = 12
_STAT_BYTES = 40
_ID_BYTES = (20, 32)  # SHA-1 or SHA-256; the index does not say which
_EXTENDED_FLAG = 0x4000
_STAGE_MASK = 0x3000
_NAME_LENGTH_MASK = 0x0FFF


def has_unmerged_entries(index: bytes) -> bool:
    """False too for anything that is not a sound index."""
    if not index.startswith(b"DIRC"):
        return False
    for id_bytes in _ID_BYTES:
        try:
            return _scan(index, id_bytes)
        except (ValueError, IndexError):
            continue
    return False


def _scan(index: bytes, id_bytes: int) -> bool:
    version, entries = int.from_bytes(index[4:8]), int.from_bytes(index[8:_HEADER_BYTES])
    start, name_length, unmerged = _HEADER_BYTES, 0, False
    for _ in range(entries):
        place = start + _STAT_BYTES + id_bytes
        flags = index[place] << 8 | index[place + 1]
        place += 4 if flags & _EXTENDED_FLAG else 2
        if version == 4:  # a name is the one before it, less some bytes, plus a new ending
            removed, place = read_number(index, place)
            end = index.index(0, place)
            name_length += end - place - removed
            start = end + 1
        else:
            end = index.index(0, place)
            name_length = end - place
            start += (end - start + 8) // 8 * 8
        if flags & _NAME_LENGTH_MASK != min(name_length, _NAME_LENGTH_MASK):
            raise ValueError("not an entry")
        unmerged = unmerged or bool(flags & _STAGE_MASK)
    return unmerged
