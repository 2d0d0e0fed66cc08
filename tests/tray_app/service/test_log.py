import logging
import sys

from tidelamp.tray_app.service.log import MAX_BYTES, LogFile


def write(path, *messages):
    handler = LogFile(path)
    for message in messages:
        handler.handle(logging.makeLogRecord({"msg": message}))


def test_the_log_keeps_its_latest_lines_in_two_private_files_of_bounded_size(tmp_path):
    (folder := tmp_path / "logs").mkdir()
    write(folder / "tidelamp.log", *(f"{'x' * 5000} café \udc80 {number}" for number in range(100)))
    newer, older = files = sorted(folder.iterdir())
    assert [file.name for file in files] == ["tidelamp.log", "tidelamp.log.1"]
    assert 0 < newer.stat().st_size <= MAX_BYTES and MAX_BYTES * 0.9 < older.stat().st_size <= MAX_BYTES
    lines = (older.read_text("utf-8") + newer.read_text("utf-8")).splitlines()
    assert [line.partition("x café ")[2] for line in lines] == [
        f"? {n}" for n in range(100 - len(lines), 100)
    ]
    assert sys.platform == "win32" or {file.stat().st_mode & 0o777 for file in files} == {0o600}


def test_a_log_that_cannot_be_written_is_silent_and_resumes(tmp_path, capsys):
    (path := tmp_path / "tidelamp.log").mkdir()
    write(path, "lost")
    path.rmdir()
    write(path, "kept")
    assert (path.read_text("utf-8").split()[-1], capsys.readouterr().err) == ("kept", "")


def test_a_log_that_is_deleted_while_the_tray_runs_begins_again(tmp_path):
    handler = LogFile(path := tmp_path / "tidelamp.log")
    handler.handle(logging.makeLogRecord({"msg": "before"}))
    path.unlink()
    handler.handle(logging.makeLogRecord({"msg": "after"}))
    assert path.read_text("utf-8").split()[-1] == "after"
