import pytest

from tidelamp.core.errors import TidelampError
from tidelamp.core.system.locks import FileLock


def test_a_lock_is_refused_until_its_holder_lets_go(tmp_path):
    wanted = FileLock(tmp_path / "lock", 0.02)
    with FileLock(tmp_path / "lock"), pytest.raises(TidelampError, match="still holds"), wanted:
        pass
    assert wanted.try_acquire()
    wanted.release()
