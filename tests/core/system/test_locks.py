import pytest

from support.needs import posix_only
from tidelamp.core.errors import TidelampError
from tidelamp.core.system.locks import FileLock


@pytest.mark.parametrize(("held_shared", "wanted_shared"), [(False, False), (False, True), (True, False)])
def test_a_lock_is_refused_until_its_holder_lets_go(tmp_path, held_shared, wanted_shared):
    wanted = FileLock(tmp_path / "lock", 0.02, shared=wanted_shared)
    with (
        FileLock(tmp_path / "lock", shared=held_shared),
        pytest.raises(TidelampError, match="still holds"),
        wanted,
    ):
        pass
    assert wanted.try_acquire()
    wanted.release()


@posix_only
def test_shared_locks_let_each_other_in(tmp_path):
    second = FileLock(tmp_path / "lock", shared=True)
    with FileLock(tmp_path / "lock", shared=True):
        assert second.try_acquire()
    second.release()
