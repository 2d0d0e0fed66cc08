import subprocess
import sys
import sysconfig

import pytest

from support.needs import posix_only
from tidelamp.core.system.launcher import console_command, windowless_command

SUFFIX = ".exe" if sys.platform == "win32" else ""


def touch(path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch()
    return path


@posix_only
def test_the_link_of_pipx_or_uv_is_preferred_only_when_it_leads_here(home, tmp_path, monkeypatch):
    script = touch(tmp_path / "venvs/1.0/bin/tidelamp")
    monkeypatch.setattr(sys, "argv", [str(script)])
    link = touch(home / ".local/bin/tidelamp")
    assert console_command() == [str(script)]
    link.unlink()
    link.symlink_to(script)
    assert console_command() == windowless_command() == [str(link)]


def test_a_frozen_build_names_its_twins(tmp_path, monkeypatch):
    console, windowless = (touch(tmp_path / f"{name}{SUFFIX}") for name in ("tidelamp", "tidelampw"))
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    monkeypatch.setattr(sys, "executable", str(windowless))
    assert console_command() == [str(console)]
    assert windowless_command() == [str(windowless if sys.platform == "win32" else console)]


@pytest.mark.parametrize("has_scripts", [True, False])
def test_the_command_runs_from_a_folder_with_a_module_of_our_name(tmp_path, monkeypatch, has_scripts):
    (tmp_path / "tidelamp.py").write_text("raise SystemExit('the wrong one')")
    if not has_scripts:
        monkeypatch.setattr(sysconfig, "get_path", lambda _: str(tmp_path))
    done = subprocess.run([*console_command(), "--version"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.startswith("tidelamp "), done.stderr
