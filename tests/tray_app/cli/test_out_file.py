"""Every `--out` and `--png` follows the same rules."""

import os
import signal
import subprocess
import sys

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from support.needs import posix_only
from tidelamp.core.errors import InputError
from tidelamp.core.features.history.destination import output_file
from tidelamp.core.system.files import replacing, write_atomically

WRITERS = {
    "history": ("history", "--out"),
    "icon": ("icon", "--cycle", "1", "--percent", "5", "--out"),
    "palette": ("palette", "--png"),
    "export": ("export", "--format", "json", "--out"),
}

# It runs the real export, and stops in the middle of the notes until it is ended.
HALF_AN_EXPORT = """if True:
    import time
    from tidelamp.core.features.history.tables import Journals
    from tidelamp.tray_app.entry import main

    def pulses(journals, real=Journals.pulses):
        yield from list(real(journals)) * 1000
        print("half", flush=True)
        time.sleep(60)

    Journals.pulses = pulses
    main()"""


@pytest.mark.parametrize("command", ["history", "icon", "palette"])
def test_a_name_that_ends_like_a_folders_makes_no_file(user, home, command):
    assert "names no file" in user.run(*WRITERS[command], f"{home}/new/", expect=2).stderr
    assert not (home / "new").exists()


@pytest.mark.parametrize("command", WRITERS)
def test_only_the_same_commands_result_is_replaced_unasked(user, home, command):
    file = home / "result"
    file.write_text("<!doctype html><title>My own work</title>")
    assert "--force" in user.run(*WRITERS[command], file, expect=2).stderr
    assert "My own work" in file.read_text()
    user.run(*WRITERS[command], file, "--force")
    user.run(*WRITERS[command], file)
    own = file.read_bytes()
    user.run(*WRITERS["palette" if command == "icon" else "icon"], file, expect=2)
    assert file.read_bytes() == own


def test_an_icon_is_drawn_again_in_another_state_unless_it_was_edited(user, home):
    user.run(*WRITERS["icon"], "lamp.png")
    user.run(*WRITERS["icon"], "lamp.png", "--size", 22)
    with Image.open(home / "lamp.png") as lamp:
        edited, notes = lamp.rotate(90), PngInfo()
        notes.add_text("Software", lamp.info["Software"])
    edited.save(home / "lamp.png", pnginfo=notes)
    user.run(*WRITERS["icon"], "lamp.png", expect=2)


@posix_only
@pytest.mark.parametrize("command", ["history", "export"])
def test_notes_are_for_their_owner_alone_whatever_they_replace(user, home, command):
    file = home / "notes"
    file.touch()
    for flags in ((), (), ("--force",)):
        file.chmod(0o644)
        user.run(*WRITERS[command], file, *flags)
        assert file.stat().st_mode & 0o777 == 0o600


def test_a_file_that_appears_meanwhile_is_left(folders, tmp_path):
    file = tmp_path / "file"
    with pytest.raises(InputError, match="meanwhile"), output_file(file, "ours", bool, force=False):
        file.write_text("theirs")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]


@posix_only
@pytest.mark.parametrize("form", ["json", "csv", "duckdb"])
@pytest.mark.parametrize("ending", ["SIGTERM", "SIGHUP", "SIGKILL"])
def test_an_export_that_is_ended_leaves_no_draft(user, tmp_path, monkeypatch, form, ending):
    out, scratch, number = tmp_path / "out", tmp_path / "scratch", getattr(signal, ending)
    out.mkdir()
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    user.run("pulse", "secret")
    command = ["export", "--format", form, "--out", out]
    with subprocess.Popen(
        [sys.executable, "-c", HALF_AN_EXPORT, *command],
        stdout=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as export:
        assert export.stdout.readline() == b"half\n"
        export.send_signal(number)
    assert export.returncode == -number
    assert (os.listdir(out) == []) == (ending != "SIGKILL")
    assert all(draft.stat().st_mode & 0o077 == 0 for draft in [*out.iterdir(), *scratch.iterdir()])
    if ending == "SIGKILL":
        user.run(*command)
    assert [*out.glob(".*"), *scratch.iterdir()] == []


def test_the_draft_of_a_running_process_and_other_hidden_files_stay(tmp_path):
    with replacing(tmp_path / "slow"):
        (tmp_path / ".tidelamp-notes.tmp").touch()
        names = set(os.listdir(tmp_path))
        (tmp_path / ".tidelamp-99999999-abcd_123.tmp").touch()
        write_atomically(tmp_path / "quick", b"")
        assert len(names) == 2 and set(os.listdir(tmp_path)) == {*names, "quick"}


@pytest.mark.parametrize("command", ["export --format json --out", "palette --png"])
def test_a_name_may_begin_with_a_tilde_that_is_nobodys_home(user, home, command):
    user.run(*command.split(), "~backup.1")
    assert (home / "~backup.1").stat().st_size


def test_an_export_to_a_name_that_ends_in_a_slash_makes_that_folder(user, home):
    user.run("export", "--format", "json", "--out", "backups/")
    assert (home / "backups/tidelamp.json").is_file()


@posix_only
def test_an_export_to_a_pipe_points_to_the_dash(user):
    assert "- for stdout" in user.run("export", "--format", "json", "--out", "/dev/stdout", expect=2).stderr
