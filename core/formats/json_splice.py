"""Changes the values in someone else's JSON text, so that every other byte stays as it was."""

import json
import re
from difflib import SequenceMatcher
from typing import Any, NamedTuple

_BETWEEN_TOKENS = re.compile(r"[\s,:]*")
_STRING_OR_COMMENT = re.compile(r'"(?:\\.|[^"\\])*"|(//[^\r\n]*|/\*.*?\*/)', re.DOTALL)
_read_value = json.JSONDecoder().raw_decode


class _Entry(NamedTuple):
    """A member of an object, or an item of a list."""

    key: str | None
    value: Any
    gap: slice  # the text that separates it from the entry before, or from the opening bracket
    value_start: int
    end: int


def comments_in(text: str) -> list[str]:
    return [comment for comment in _STRING_OR_COMMENT.findall(text) if comment]


def without_comments(text: str) -> str:
    """Return JSON text with its comments blanked out, so that all else keeps its line and column."""
    return _STRING_OR_COMMENT.sub(lambda found: re.sub(r"\S", " ", found[1]) if found[1] else found[0], text)


def splice_json(text: str, wanted: Any, *, compact: bool = False) -> str:
    """Return the well-formed `text`, which may have comments, changed to hold `wanted`.

    What is new follows the text's own layout, or if `compact` is one line of ASCII.
    """
    plain = without_comments(text)
    start = _next_token(plain, 0)
    present, end = _read_value(plain, start)
    return text[:start] + _Splicer(text, plain, compact).changed(present, wanted, start, end) + text[end:]


class _Splicer:
    def __init__(self, text: str, plain: str, compact: bool) -> None:
        self._text, self._plain = text, plain
        self._compact = compact
        indent = re.search(r'(\r?\n|\r)([ \t]+)"', text)
        self._line_end, self._indent = indent.groups() if indent and not compact else ("\n", None)

    def changed(self, present: Any, wanted: Any, start: int, end: int, margin: str = "") -> str:
        """Return the text from `start` to `end`, which holds `present`, changed to hold `wanted`."""
        text = self._text
        if present == wanted:
            return text[start:end]
        if not (wanted and text[start] in "[{" and type(present) is type(wanted)):
            return self._written(wanted, margin)
        if not present:
            return self._written(wanted, margin)[:-1] + text[start + 1 : end]
        entries = _entries(self._plain, start)
        first, last = entries[0], entries[-1]
        usual_gap = "," + (self._plain[first.gap] or " ") if last is first else self._plain[last.gap]
        usual_gap = re.sub(r"[ \t]+(?=[\r\n])", "", usual_gap)  # A comment there has left blanks.
        margin = re.split(r"[\r\n]", usual_gap)[-1] if re.search(r"[\r\n]", usual_gap) else margin
        pair = _paired_members if text[start] == "{" else _paired_items
        parts: list[str] = []
        for entry, key, value in pair(entries, wanted):
            gap = text[entry.gap] if entry and entry is not first else usual_gap
            parts.append(gap if parts else text[first.gap])
            if entry:
                parts.append(text[entry.gap.stop : entry.value_start])
                parts.append(self.changed(entry.value, value, entry.value_start, entry.end, margin))
            else:
                parts.append("" if key is None else self._written(key, "") + ": ")
                parts.append(self._written(value, margin))
        return text[start] + "".join(parts) + text[last.end : end]

    def _written(self, value: Any, margin: str) -> str:
        lines = json.dumps(value, indent=self._indent, ensure_ascii=self._compact)
        return lines.replace("\n", self._line_end + margin)


_Pairs = list[tuple[_Entry | None, str | None, Any]]


def _paired_members(entries: list[_Entry], wanted: dict[str, Any]) -> _Pairs:
    """Pair each wanted member with the entry that has its key, or with `None` if it is new."""
    last = {entry.key: entry for entry in entries}  # of a repeated key, the last counts
    pairs: _Pairs = [
        (entry, entry.key, wanted[entry.key] if entry is last[entry.key] else entry.value)
        for entry in entries
        if entry.key is not None and entry.key in wanted
    ]
    return pairs + [(None, key, value) for key, value in wanted.items() if key not in last]


def _paired_items(entries: list[_Entry], wanted: list[Any]) -> _Pairs:
    """Pair each wanted item with the entry that it keeps or replaces, or with `None` if it is new."""
    matcher = SequenceMatcher(None, [repr(entry.value) for entry in entries], [*map(repr, wanted)])
    pairs: _Pairs = []
    for _, first, last, first_wanted, last_wanted in matcher.get_opcodes():
        replaced = iter(entries[first:last])
        pairs += [(next(replaced, None), None, value) for value in wanted[first_wanted:last_wanted]]
    return pairs


def _entries(text: str, opening: int) -> list[_Entry]:
    """Return the entries of the object or list whose opening bracket is at `opening`."""
    entries: list[_Entry] = []
    end = opening + 1
    while text[start := _next_token(text, end)] not in "]}":
        gap, key, value_start = slice(end, start), None, start
        if text[opening] == "{":
            key, key_end = _read_value(text, start)
            value_start = _next_token(text, key_end)
        value, end = _read_value(text, value_start)
        entries.append(_Entry(key, value, gap, value_start, end))
    return entries


def _next_token(text: str, position: int) -> int:
    gap = _BETWEEN_TOKENS.match(text, position)
    return gap.end() if gap else position
