import os
import time

import pytest
from hypothesis import HealthCheck, settings

from support.needs import need_extra
from support.simulation import Simulation
from support.user import User, move_home
from tidelamp.core.store.database import Store
from tidelamp.core.system.folders import Folders

# The tests start the command thousands of times, and each start would compile it again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# A test file with these words in its path needs that extra, mostly before it can be imported.
EXTRAS_BY_PATH = {"patterns": "patterns", "history/test_export": "duckdb"}


class ModuleWithExtras(pytest.Module):
    def collect(self):
        for words, extra in EXTRAS_BY_PATH.items():
            if words in self.nodeid:
                need_extra(extra)
        return super().collect()


def pytest_pycollect_makemodule(module_path, parent):
    return ModuleWithExtras.from_parent(parent, path=module_path)


_LONGEST_FILES = ("test_promises.py", "test_product.py", "test_page.py", "test_patterns.py")


def pytest_collection_modifyitems(items):
    """Begun last, one of these would keep a single worker busy long after the others."""
    items.sort(key=lambda item: item.path.name not in _LONGEST_FILES)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    move_home(monkeypatch, folder)
    return folder


@pytest.fixture
def user(home):
    return User(home)


@pytest.fixture
def folders(home):
    return Folders.for_user()


@pytest.fixture
def store(folders):
    with Store(folders.database) as opened:
        yield opened


@pytest.fixture
def sim(folders):
    simulation = Simulation(folders)
    yield simulation
    simulation.close()


@pytest.fixture
def time_zone(monkeypatch):
    """Call it with a POSIX time zone to move this process there."""
    if not hasattr(time, "tzset"):
        pytest.skip("Windows cannot change one process's time zone")

    def move(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()
