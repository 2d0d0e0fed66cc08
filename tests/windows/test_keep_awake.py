"""The power request. Wine 8 has none, so there only its refusal is seen."""

import ctypes

import pytest

from support.needs import windows_only
from tidelamp.core.errors import TidelampError
from tidelamp.core.features.power.holds import this_system

pytestmark = windows_only


def handles():
    ask = ctypes.windll.kernel32.GetHandleInformation
    return {handle for handle in range(4, 8192, 4) if ask(handle, ctypes.byref(ctypes.c_ulong()))}


@pytest.fixture
def is_refused():
    """It also loads what a request needs."""
    try:
        this_system().keep_awake(print).release()
    except TidelampError:
        if not hasattr(ctypes.windll.ntdll, "wine_get_version"):
            raise
        return True
    return False


def test_a_request_is_one_handle_until_it_is_released(is_refused):
    if is_refused:
        pytest.skip("this Wine has no power requests")
    before = handles()
    release = this_system().keep_awake(print).release
    [request] = handles() - before
    release()
    assert request not in handles()


def test_a_refusal_is_one_line_and_leaves_no_handle(is_refused):
    if not is_refused:
        pytest.skip("only an old Wine refuses")
    before = handles()
    with pytest.raises(TidelampError, match=r"^Windows refused: Call not implemented$"):
        this_system().keep_awake(print)
    assert handles() <= before
