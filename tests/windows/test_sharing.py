"""Where Windows treats open files and closed pipes differently."""

import subprocess
import threading

import pytest

from support.needs import windows_only
from support.user import SCRIPTS
from tidelamp.core.system.files import write_atomically


def test_a_file_is_replaced_although_another_program_is_reading_it(tmp_path):
    path = tmp_path / "workspaces.json"
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        threading.Timer(0.1, reader.close).start()
        write_atomically(path, b"new")
    assert path.read_bytes() == b"new"


@windows_only
def test_a_file_that_stays_open_is_left_whole_with_no_draft(tmp_path):
    path = tmp_path / "workspaces.json"
    path.write_bytes(b"old")
    with path.open("rb"), pytest.raises(PermissionError):
        write_atomically(path, b"new")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_a_reader_that_has_seen_enough_is_no_failure():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([SCRIPTS / "tidelamp", "clock"], **pipes) as command:
        command.stdout.close()
        assert (command.stderr.read(), command.wait()) == (b"", 0)
