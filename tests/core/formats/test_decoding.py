import pytest
from hypothesis import given
from hypothesis import strategies as st

from tidelamp.core.errors import InputError
from tidelamp.core.formats.decoding import decode

WORDS = ["é", "café", "🌊", "—", "日本語", "ß", "€", "“x”", "Привет", "✓", "°C", "½", "x={a:[1]}", "ł"]
FRAMES = ['text = "{}"\r\n', "## 2026-03-02 14:05 {}", "# coding: latin-1 {}\n", "time;{}\n1700000000;5\n"]


@given(st.sampled_from(FRAMES), st.lists(st.sampled_from(WORDS), max_size=3))
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_short_text_reads_as_it_was_saved(encoding, frame, words):
    raw = frame.format(" ".join(words)).encode(encoding, "replace")
    assert decode(raw, "notes.txt") == raw.decode(encoding)


def test_a_short_windows_line_of_symbols_reads_as_it_was_saved():
    assert decode(" ½°±".encode("cp1252"), "notes.txt") == " ½°±"


def test_an_empty_file_is_empty_text():
    assert decode(b"", "notes.txt") == ""


def test_bytes_that_are_no_text_are_refused_by_name():
    with pytest.raises(InputError, match=r"picture\.png is not text"):
        decode(bytes(range(255)), "picture.png")
