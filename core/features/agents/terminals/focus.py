"""Whether a waiting run's terminal has the focus. Asking may block, so a thread lives while that matters."""

import threading
import time
from collections.abc import Callable, Mapping

from ..needs import NeedKey
from .whereabouts import Whereabouts

_SHORTEST_REST, _LONGEST_REST = 2, 10  # seconds; it asks less often as a wait grows old


def _terminal_has_focus(whereabouts: Whereabouts) -> bool | None:
    try:
        from .reach import has_focus

        return has_focus(whereabouts)
    except Exception:  # a desktop that fails must not silence the notification
        return None


class FocusWatch:
    def __init__(self, on_news: Callable[[], None]) -> None:
        self.answers: dict[NeedKey, bool | None] = {}  # `None` where it cannot be known
        self._on_news = on_news
        self._wanted: Mapping[NeedKey, Whereabouts] = {}
        self._changed = threading.Condition()
        self._running = False

    def follow(self, wanted: Mapping[NeedKey, Whereabouts]) -> None:
        with self._changed:
            if wanted != self._wanted:
                self._wanted = wanted
                self._changed.notify()
            if wanted and not self._running:
                self._running = True
                threading.Thread(target=self._serve, name="focus", daemon=True).start()

    def _serve(self) -> None:
        first_asked: dict[NeedKey, float] = {}
        while wanted := self._wanted_or_end():
            first_asked = {key: first_asked.get(key, time.monotonic()) for key in wanted}
            answers = {key: _terminal_has_focus(whereabouts) for key, whereabouts in wanted.items()}
            is_news = not answers.items() <= self.answers.copy().items()
            self.answers.update(answers)
            if is_news:
                self._on_news()
            rest = (time.monotonic() - max(first_asked.values())) / 60
            with self._changed:
                if self._wanted is wanted:
                    self._changed.wait(min(max(_SHORTEST_REST, rest), _LONGEST_REST))

    def _wanted_or_end(self) -> Mapping[NeedKey, Whereabouts]:
        with self._changed:
            self._running = bool(self._wanted)
            return self._wanted
