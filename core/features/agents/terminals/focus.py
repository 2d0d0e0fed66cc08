"""Whether a waiting run's terminal has the focus. Asking may block, so a thread lives while that matters."""

import select
import socket
import time
from collections.abc import Callable, Mapping

from ..follower import Follower
from ..needs import NeedKey
from .whereabouts import TerminalLocation

_SHORTEST_REST, _LONGEST_REST = 2, 10  # seconds; it asks less often as a wait grows old


def _terminal_has_focus(whereabouts: TerminalLocation) -> bool | None:
    try:
        from .reach import has_focus

        return has_focus(whereabouts)
    except Exception:  # a desktop that fails must not silence the notification
        return None


class FocusWatch:
    def __init__(self, on_news: Callable[[], None]) -> None:
        self.answers: dict[NeedKey, bool | None] = {}  # `None` where it cannot be known
        self.follow = Follower("focus", self._look).follow
        self._on_news = on_news
        self._first_asked: dict[NeedKey, float] = {}

    def _look(self, wanted: Mapping[NeedKey, TerminalLocation], outdated: socket.socket) -> None:
        self._first_asked = {key: self._first_asked.get(key, time.monotonic()) for key in wanted}
        answers = {key: _terminal_has_focus(whereabouts) for key, whereabouts in wanted.items()}
        is_news = not answers.items() <= self.answers.copy().items()
        self.answers.update(answers)
        if is_news:
            self._on_news()
        rest = (time.monotonic() - max(self._first_asked.values())) / 60
        select.select([outdated], [], [], min(max(_SHORTEST_REST, rest), _LONGEST_REST))
