import os

import pytest

from support.needs import linux_only, posix_only
from tidelamp.core.system.files import replacing, write_atomically


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"before")
    return path


@linux_only
def test_a_rewrite_keeps_owner_group_mode_and_attributes(file):
    if os.geteuid() == 0:
        os.chown(file, 1234, 4321)
    else:
        os.chown(file, -1, max(os.getgroups(), default=os.getegid()))
    file.chmod(0o640)
    os.setxattr(file, "user.tag", b"red")
    before = file.stat()
    write_atomically(file, b"after")
    after = file.stat()
    assert (after.st_uid, after.st_gid, after.st_mode) == (before.st_uid, before.st_gid, before.st_mode)
    assert (file.read_bytes(), os.getxattr(file, "user.tag")) == (b"after", b"red")


@posix_only
@pytest.mark.parametrize("content", [b"", b"less", b"more" * 600_000], ids=len)
def test_hard_links_stay_one_file(file, tmp_path, content):
    (tmp_path / "twin").hardlink_to(file)
    write_atomically(file, content)
    assert (tmp_path / "twin").read_bytes() == content
    assert sorted(os.listdir(tmp_path)) == ["file", "twin"]


def test_a_rewrite_is_dated_now(file):
    os.utime(file, (0, 0))
    write_atomically(file, b"after")
    assert file.stat().st_mtime > 1_000_000_000


@posix_only
def test_a_draft_is_for_its_owner_alone_and_a_new_file_obeys_the_umask(tmp_path):
    before = os.umask(0o027)
    try:
        with replacing(tmp_path / "new", mode=0o666):
            assert [draft.stat().st_mode & 0o777 for draft in tmp_path.iterdir()] == [0o600]
    finally:
        assert os.umask(before) == 0o027
    assert (tmp_path / "new").stat().st_mode & 0o777 == 0o640


def test_a_read_only_file_is_refused(file):
    file.chmod(0o444)
    with pytest.raises(PermissionError, match="read-only"):
        write_atomically(file, b"after")
    assert file.read_bytes() == b"before"


def test_an_unfinished_draft_changes_nothing(file, tmp_path):
    with pytest.raises(KeyboardInterrupt), replacing(file) as draft:
        draft.write(b"half")
        raise KeyboardInterrupt
    assert (file.read_bytes(), os.listdir(tmp_path)) == (b"before", ["file"])
