"""The history page of this user, now."""

from typing import NamedTuple

from ...core.errors import describe
from ...core.features.felt.atmospheres import ATMOSPHERE_KEY, ATMOSPHERES, DEFAULT_ATMOSPHERE
from ...core.features.journal.settings import thresholds_of
from ...core.formats.times import DAY
from ...core.store.database import Store, StoreError
from ...core.store.settings import Settings
from ...core.system.folders import Folders
from .battery_data import battery_data
from .gather import gather
from .render import render_page
from .work_data import work_data


class Page(NamedTuple):
    html: bytes
    problems: list[str]  # what is missing from it, and why; the page shows them too


def build_page(folders: Folders, settings: Settings, now: int) -> Page:
    try:
        with Store(folders.database) as store:
            return _build(folders, store, settings, now, gather(folders, store, now))
    except StoreError as error:
        with Store(None) as nothing:
            return _build(
                folders, nothing, settings, now, [f"only pulses and commits are shown: {describe(error)}"]
            )


def _build(folders: Folders, store: Store, settings: Settings, now: int, problems: list[str]) -> Page:
    latest = now + DAY  # rows dated later were written under a wrong clock, and would stretch every chart
    data = {"now": now, "thresholds": thresholds_of(settings), **battery_data(store, now, latest)}
    picked = str(store.load_state(ATMOSPHERE_KEY))
    atmosphere = picked if picked in ATMOSPHERES else DEFAULT_ATMOSPHERE
    work, missing = work_data(folders, store, now, latest)
    problems = [*problems, *missing]
    return Page(render_page(data | work, atmosphere, problems), problems)
