"""Carries an edit of a TOML file's text over to its bytes."""

import re
from difflib import SequenceMatcher

from ..errors import InputError
from .released_text import sniff_encoding
from .toml_input import with_plain_spaces


class TomlBytes:
    """`text` is what a parser can read; each of its characters stands for known bytes of the file."""

    def __init__(self, raw: bytes) -> None:
        self._encoding, self._mark = sniff_encoding(raw)
        unit = len("\n".encode(self._encoding))
        self._errors = "surrogateescape" if unit == 1 else "surrogatepass"
        end = len(raw) - len(raw) % unit
        self._torn_end = raw[end:]
        try:
            exact = raw[len(self._mark) : end].decode(self._encoding, self._errors)
        except UnicodeDecodeError:
            raise InputError("its encoding is damaged; save it as UTF-8") from None
        self._characters: list[str] = re.findall(r"(?s)\r\n|.", exact)
        self._line_end = max(("\n", "\r\n", "\r"), key=self._characters.count)
        self.text = with_plain_spaces(re.sub("[\ud800-\udfff]", "\ufffd", re.sub(r"\r\n?", "\n", exact)))

    def with_text(self, edited: str) -> bytes:
        """The file, in which only what differs between `text` and `edited` has changed."""
        start = _shared_start(self.text, edited)
        tail = _shared_start(self.text[start:][::-1], edited[start:][::-1])
        old, new = self.text[start : len(self.text) - tail], edited[start : len(edited) - tail]
        parts = self._characters[:start]
        for step, first, end, new_first, new_end in SequenceMatcher(None, old, new).get_opcodes():
            if step == "equal":
                parts += self._characters[start + first : start + end]
            else:
                parts.append(self._spelled(new[new_first:new_end]))
        parts += self._characters[len(self.text) - tail :]
        return self._mark + "".join(parts).encode(self._encoding, self._errors) + self._torn_end

    def _spelled(self, added: str) -> str:
        if self._encoding == "cp1252":  # a guess, but an escape reads the same in every code page
            added = re.sub(r"[^\0-\x7f]", lambda found: f"\\U{ord(found[0]):08x}", added)
        return added.replace("\n", self._line_end)


def _shared_start(one: str, other: str) -> int:
    differing = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
