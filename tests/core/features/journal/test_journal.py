"""The journal as people edit, sync and merge it."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.journals import NOW, READING, entry, read_pulses, write_journal
from tidelamp.core.features.journal.entries import BLOCK, Pulse, clean_note
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.features.journal.records import read_records
from tidelamp.core.features.journal.recovery import undo_last_pulse
from tidelamp.core.formats.times import DAY, HOUR
from tidelamp.core.store.settings import Settings

FIRST, SECOND = entry(NOW - DAY, "café"), entry(NOW - HOUR, "a | b — c")
CLEAN = FIRST + SECOND
PULSES = [Pulse(NOW - DAY, "COHERENT", 0.539, "café"), Pulse(NOW - HOUR, "COHERENT", 0.539, "a | b — c")]
CRLF = CLEAN.replace("\n", "\r\n")

# The file, then the encoding and line end that an append must use.
SAVED = {
    "clean": (CLEAN.encode(), "utf-8", "\n"),
    "crlf": (CRLF.encode(), "utf-8", "\r\n"),
    "cr": (CLEAN.replace("\n", "\r").encode(), "utf-8", "\r"),
    "bom": (codecs.BOM_UTF8 + CLEAN.encode(), "utf-8", "\n"),
    "utf-16": (codecs.BOM_UTF16_LE + CRLF.encode("utf-16-le"), "utf-16-le", "\r\n"),
    "utf-16-be": (codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"), "utf-16-be", "\n"),
    "utf-16 unmarked": (CRLF.rstrip().encode("utf-16-le"), "utf-16-le", "\r\n"),
    "utf-32": (codecs.BOM_UTF32_LE + CLEAN.encode("utf-32-le"), "utf-32-le", "\n"),
    "windows-1252": (CRLF.encode("cp1252"), "cp1252", "\r\n"),
    "windows-1252 far down": (("prose\n" * BLOCK + CLEAN).encode("cp1252"), "cp1252", "\n"),
    "merged encodings": (FIRST.encode() + SECOND.encode("cp1252"), "utf-8", "\n"),
    "joined files": (FIRST.encode() + codecs.BOM_UTF8 + SECOND.encode(), "utf-8", "\n"),
    "hole from a crash": (FIRST.encode() + b"\0" * 50 + SECOND.encode(), "utf-8", "\n"),
    "no final newline": (CLEAN.rstrip().encode(), "utf-8", "\n"),
    "out of order": ((SECOND + FIRST).encode(), "utf-8", "\n"),
    "prose": (
        f"# Log\nSee {FIRST}## Ideas\n{FIRST}## 2026 plans\n## 2026-03-01\n#{FIRST}{SECOND}".encode(),
        "utf-8",
        "\n",
    ),
    "conflict": (f"<<<<<<< HEAD\n{SECOND}=======\n{FIRST}>>>>>>> laptop\n".encode(), "utf-8", "\n"),
    "conflict with a shared line": (
        f"<<<<<<< HEAD\n{FIRST}||||||| base\n{FIRST}=======\n{CLEAN}>>>>>>> laptop\n".encode(),
        "utf-8",
        "\n",
    ),
}


@pytest.mark.parametrize("form", SAVED)
def test_it_reads_like_a_clean_one_and_an_append_and_its_undo_keep_every_byte(workspace, form):
    before, encoding, line_end = SAVED[form]
    journal = write_journal(workspace.path, before)
    assert read_pulses(workspace) == PULSES

    logged = log_pulse(workspace, "naïve", Settings(), NOW)
    assert (logged.warnings, logged.reading.hours_since_last_pulse) == ((), 1)
    assert journal.read_bytes().startswith(before)
    assert journal.read_bytes().endswith(f"chrono=0.75 — naïve{line_end}".encode(encoding))
    assert read_pulses(workspace) == [*PULSES, logged.pulse]

    undo_last_pulse(workspace, NOW)
    assert journal.read_bytes() == before


@pytest.mark.parametrize("form", SAVED)
def test_undo_takes_out_only_the_line_of_a_pulse_logged_elsewhere(workspace, form):
    before, encoding, line_end = SAVED[form]
    journal = write_journal(workspace.path, before)
    assert undo_last_pulse(workspace, NOW) == PULSES[1]
    assert read_pulses(workspace) == PULSES[:1]
    if form not in ("merged encodings", "joined files", "hole from a crash"):
        line, end = SECOND.rstrip().encode(encoding), line_end.encode(encoding)
        assert journal.read_bytes() == before.replace(line + end, b"").replace(line, b"")


@pytest.mark.parametrize(
    ("stamp", "late_by"),
    [
        ("2026-03-02T11:41:07+02:00", 0),
        ("2026-03-02T04:11:07-0530", 0),
        ("2026-03-02T10:41:07+01", 0),
        ("2026-03-02 10:41:07 +0100", 0),
        ("2026-03-02 11:41:07 GMT+2", 0),
        ("2026-03-02 09:41:07Z", 0),
        ("2026-03-02 09:41:07 UTC", 0),
        ("2026-03-02t09:41:07z", 0),
        ("2026-03-02T09:41:07.250Z", 0.25),
        ("2026-03-02T09:41:07,500000000+00:00", 0.5),
        ("2026-03-02T09:41Z", -7),
        ("20260302T094107Z", 0),
        ("2026/3/2 9:41:07 pm UTC", 12 * HOUR),
        ("2026/3/2 9:41:07 p.m. UTC", 12 * HOUR),
        ("2026-03-02T01:41-08:00", -7),
        ("2026-03-02 01:41:07-08:00", 0),
        ("2026-03-02 06:41-03:00", -7),
    ],
)
def test_spellings_of_a_time(workspace, stamp, late_by):
    write_journal(workspace.path, f"## {stamp} | {READING} — note\n")
    assert read_pulses(workspace) == [Pulse(NOW + late_by, "COHERENT", 0.539, "note")]


def test_a_time_with_no_zone_is_local(workspace, berlin):
    write_journal(workspace.path, "## 2026-03-02 10:41:07 - 5 tests fixed\n")
    assert read_pulses(workspace) == [Pulse(NOW, None, None, "5 tests fixed")]


@pytest.mark.parametrize("end", ["-11:30", "-12", "-18:00"])
def test_the_end_of_a_typed_span_is_no_zone(workspace, berlin, end):
    write_journal(workspace.path, f"## 2026-03-02 10:41{end} meeting\n")
    assert read_pulses(workspace) == [Pulse(NOW - 7, None, None, f"{end} meeting")]


@pytest.mark.parametrize(
    ("rest", "parts"),
    [
        ("", (None, None, "")),
        (" typed by hand", (None, None, "typed by hand")),
        (" | coherent 0,5 -- dash retyped", ("COHERENT", 0.5, "dash retyped")),
        ("|RESONANT 0.9|recency=1 energy=1 – note  ", ("RESONANT", 0.9, "note")),
        (f" | {READING} — \x1b[31mred", ("COHERENT", 0.539, "[31mred")),
    ],
)
def test_what_follows_the_time(workspace, rest, parts):
    write_journal(workspace.path, f"## 2026-03-02T09:41:07Z{rest}\n")
    assert read_pulses(workspace) == [Pulse(NOW, *parts)]


def test_future_and_impossible_times_are_reported_and_do_not_count(workspace):
    write_journal(
        workspace.path,
        CLEAN + entry(NOW + DAY) + "## 2026-02-30T10:00:00Z\n## 9999-01-01T00:00Z\n## 2026-03-01T9Z",
    )
    summary = read_records(workspace, NOW)
    assert list(summary.recent) == PULSES
    assert "3 headings with an impossible time, not counted: see `2026-02-30" in summary.problems[0]
    assert "1 pulse in the future, not counted: see 2026-03-03T09:41:07Z" in summary.problems[1]


def test_twin_lines_outside_a_conflict_are_two_pulses(workspace):
    write_journal(workspace.path, f"<<<<<<< a\n=======\n{FIRST}>>>>>>> b\n{FIRST}")
    assert len(read_pulses(workspace)) == 2


def test_a_long_journal_is_summed_up_by_its_newest_pulses(workspace):
    minutes = [index * 7919 % 5000 for index in range(5000)]
    write_journal(workspace.path, "".join(entry(NOW - 60 * minute, str(minute)) for minute in minutes))
    summary = read_records(workspace, NOW)
    assert [when for when, _ in summary.newest] == [NOW - 60 * minute for minute in reversed(range(270))]
    assert [pulse.note for pulse in summary.recent] == list("9876543210")
    assert len(read_pulses(workspace)) == 5000


def test_the_middle_of_an_endless_line_starts_no_pulse(workspace):
    write_journal(workspace.path, "x" * (2 * BLOCK) + FIRST + SECOND)
    assert read_pulses(workspace) == PULSES[1:]


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\r", "\x0b", "\x85", "\u2028"])
def test_a_note_cannot_forge_an_entry(workspace, line_break):
    log_pulse(workspace, f"one{line_break}{FIRST}", Settings(), NOW)
    assert [pulse.note for pulse in read_pulses(workspace)] == [f"one {FIRST.strip()}"]
    assert len(workspace.journal.read_text("utf-8").splitlines()) == 1


@given(note=st.text(), form=st.sampled_from(["clean", "utf-16", "windows-1252"]))
def test_any_note_comes_back_in_any_encoding(workspace, note, form):
    write_journal(workspace.path, SAVED[form][0])
    log_pulse(workspace, note + "🌊", Settings(), NOW)
    assert [pulse.note for pulse in read_pulses(workspace)[2:]] == [clean_note(note + "🌊")]


@pytest.mark.parametrize("line", [entry(NOW - 60, "café é"), "## 2026-03-02T09:40Z café é\n"])
@pytest.mark.parametrize("first", ["utf-8", "cp1252"])
def test_a_torn_character_or_a_foreign_line_spoils_no_other_text(workspace, first, line):
    torn = line.encode()[:-2] + b"\n"
    write_journal(workspace.path, FIRST.encode(first) + torn + entry(NOW, "naïve 🌊").encode())
    assert [pulse.note for pulse in read_pulses(workspace)] == ["café", "café \ufffd", "naïve 🌊"]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_hole_of_any_size_does_not_make_it_utf_16(workspace, encoding):
    for size in range(140):
        write_journal(workspace.path, "# é".encode(encoding) + b"\0" * size + f"\n{CLEAN}".encode(encoding))
        assert read_pulses(workspace) == PULSES, size


@given(note=st.text(bytes(range(128, 256)).decode("cp1252", "ignore"), min_size=1))
def test_a_note_that_is_rich_in_symbols_comes_back_from_windows_1252(workspace, note):
    write_journal(workspace.path, entry(NOW, note).encode("cp1252"))
    assert [pulse.note for pulse in read_pulses(workspace)] == [clean_note(note)]


def test_a_note_typed_in_a_latin_1_terminal_keeps_its_letters():
    assert clean_note("caf\udce9") == "café"


FRAGMENTS = [
    b"## ",
    b"2026-03-01T10:00",
    b":61",
    b"+25:00",
    b"Z",
    b" | ",
    b"\n",
    b"\r",
    b"<<<<<<<",
    b"\xff\xfe",
]


@given(junk=st.lists(st.binary(max_size=6) | st.sampled_from(FRAGMENTS), max_size=30).map(b"".join))
def test_a_pulse_lands_after_any_junk(workspace, junk):
    journal = write_journal(workspace.path, junk)
    logged = log_pulse(workspace, "after the junk", Settings(), NOW)
    assert journal.read_bytes().startswith(junk)
    assert logged.pulse in read_pulses(workspace)
