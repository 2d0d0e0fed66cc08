import pytest

from support.browser import chromium, console_messages, requested_addresses
from support.history_page import MORNING, HistoryPage
from support.made_up_history import live
from support.needs import need_programs


@pytest.fixture(scope="module")
def browser():
    need_programs("chromium", "chromedriver")
    with chromium() as opened:
        yield opened


@pytest.fixture
def page(browser, user):
    opened = HistoryPage(browser, user)
    yield opened
    assert console_messages(browser) == []
    own = (opened.path.as_uri(), "data:")
    assert [address for address in requested_addresses(browser) if not address.startswith(own)] == []


@pytest.fixture
def lived(folders, home):
    live(folders, home, days=12, now=MORNING + 15 * 3600, calls_a_day=60)
