import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.journals import NOW, add_private, read_pulses, touch
from support.needs import posix_only
from tidelamp.core.errors import InputError, TidelampError
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.store.settings import Settings


@pytest.fixture
def workspaces(folders, tmp_path):
    touch(tmp_path, "a/app/x", "a/app/inner/x", "b/app/x", "a/application/x")
    return Workspaces(folders)


def names(workspaces):
    return [each.name for each in workspaces.all()]


def test_the_default_serves_until_one_is_added(workspaces, tmp_path):
    assert workspaces.all() == [workspaces.active()] == [workspaces.default]
    workspaces.add(tmp_path / "a")
    assert names(workspaces) == ["a"]
    workspaces.remove(tmp_path / "a")
    assert workspaces.active().is_default


def test_pulses_in_the_default_stay_reachable(folders, workspaces, tmp_path):
    log_pulse(workspaces.active(), "first click", Settings(), NOW)
    workspaces.add(tmp_path / "a")
    assert [pulse.note for each in workspaces.all() for pulse in read_pulses(each)] == ["first click"]


def test_the_innermost_workspace_holds_a_folder(workspaces, tmp_path):
    outer, inner = workspaces.add(tmp_path / "a"), workspaces.add(tmp_path / "a/app")
    assert workspaces.project_of(tmp_path / "a/app/inner") == inner
    assert workspaces.project_of(tmp_path / "a/application") == outer
    assert workspaces.project_of(tmp_path / "b") is None


def test_namesakes_are_told_apart(folders, workspaces, tmp_path):
    one, other = (add_private(folders, tmp_path / name) for name in ("a/app", "b/app"))
    assert names(workspaces) == ["a/app", "b/app"]
    assert one.journal != other.journal
    assert workspaces.use("a/app").path == workspaces.active().path == one.path


@posix_only
def test_a_link_to_a_workspace_is_that_workspace(workspaces, tmp_path):
    (tmp_path / "link").symlink_to(tmp_path / "a")
    assert workspaces.add(tmp_path / "a") == workspaces.add(tmp_path / "link")


def test_private_stays_private(folders, workspaces, tmp_path):
    add_private(folders, tmp_path / "a")
    assert workspaces.add(tmp_path / "a").journal.is_relative_to(folders.data)
    assert workspaces.at(tmp_path / "a/app").journal.is_relative_to(folders.data)


@pytest.mark.parametrize("name", ["", "nowhere", "a/app/x", "nul\0"])
def test_only_a_folder_can_be_added(workspaces, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError):
        workspaces.add(name)


@given(junk=st.binary() | st.sampled_from([b"[]", b'{"version": "1"}', b'{"version": 1, "workspaces": [3]}']))
def test_a_damaged_list_is_reported_then_set_aside(folders, workspaces, tmp_path, junk):
    touch(folders.data, "workspaces.json")
    workspaces.file.write_bytes(junk)
    assert workspaces.active().is_default
    assert "damaged" in workspaces.problem
    assert workspaces.add(tmp_path / "a").name == "a"
    assert workspaces.file.with_suffix(".damaged").read_bytes() == junk


def test_a_list_from_a_newer_version_is_left_untouched(folders, workspaces, tmp_path):
    touch(folders.data, "workspaces.json")
    workspaces.file.write_text('{"version": 3}')
    with pytest.raises(TidelampError, match="newer"):
        workspaces.add(tmp_path / "a")
    assert workspaces.file.read_text() == '{"version": 3}'


def test_a_list_of_release_0_2_0_reads_the_same_once_it_is_saved_again(folders, workspaces, tmp_path):
    touch(tmp_path, "café/x")
    touch(folders.data, "workspaces.json")
    cafe = {"path": "in another locale: é", "path_bytes": os.fsencode(tmp_path / "café").hex()}
    saved = {
        "version": 1,
        "active": cafe["path"],
        "active_bytes": cafe["path_bytes"],
        "workspaces": [
            {"path": str(tmp_path / "a"), "private": False, "is_mount": True},
            {**cafe, "private": True, "is_mount": False},
        ],
        "removed": [{"path": str(tmp_path / "b")}],
        "private_folders": [{"path": str(tmp_path / "b"), "identity": [1, 2, 3.5]}],
    }
    workspaces.file.write_text(json.dumps(saved))
    for version in (1, 2):
        assert json.loads(workspaces.file.read_bytes())["version"] == version
        listed = [(each.name, each.private, each.is_mount) for each in workspaces.all()]
        assert listed == [("a", False, True), ("café", True, False)]
        assert (workspaces.active().name, workspaces.removed()) == ("café", [tmp_path / "b"])
        assert workspaces.at(tmp_path / "b").private
        workspaces.use("café")
