"""Each run's latest trace, read in the tray when a process ends or a file is written, in a command at once.

Without pidfd or inotify it looks at intervals, which are short only while that run is under way.
"""

import select
import socket
import time
from collections.abc import Callable, Iterable, Mapping

from ....formats.times import MINUTE
from ..follower import Follower
from ..sessions import RunState, Session, SessionKey
from .kernel_events import kernel_events
from .reading import Trace, TraceSource, read_trace, stamp_of

_ACTIVE_SECONDS, _RESTING_SECONDS = 1.5, MINUTE
_SETTLE_SECONDS = 0.1  # lets a write finish, and takes a burst of them as one

_Wanted = Mapping[TraceSource, bool]  # and whether its run is under way


class Watcher:
    def __init__(self, on_news: Callable[[], None] | None) -> None:
        self._on_news = on_news
        self._follower = Follower("agents", self._look)
        self._traces: Mapping[TraceSource, Trace] = {}  # replaced whole, so any thread may read it
        self._stamps: Mapping[TraceSource, object] = {}

    def traces(self, sessions: Iterable[Session]) -> dict[SessionKey, Trace]:
        """Follows these from now on. In the tray, one that is new has its trace at the next news."""
        wanted = {
            TraceSource(*each.key, each.pid, each.start_ticks, each.trace_file): (
                each.state is RunState.WORKING or bool(each.questions)
            )
            for each in sessions
            if each.pid or each.trace_file
        }
        (self._follower.follow if self._on_news else self._read)(wanted)
        return {source[:2]: trace for source, trace in self._traces.items() if source in wanted}

    def _look(self, wanted: _Wanted, outdated: socket.socket) -> None:
        pids, files = {each.pid for each in wanted if each.pid}, {each.file for each in wanted if each.file}
        # Watching begins before reading, so that nothing falls between the two.
        with kernel_events(pids, files) as watched:
            self._read(wanted)
            intervals = (
                _ACTIVE_SECONDS if active else _RESTING_SECONDS
                for source, active in wanted.items()
                if (source.pid and source.pid not in watched)
                or (active and source.file and source.file not in watched)
            )
            woken, _, _ = select.select([outdated, *watched.values()], [], [], min(intervals, default=None))
        if woken and outdated not in woken:
            time.sleep(_SETTLE_SECONDS)

    def _read(self, wanted: _Wanted) -> None:
        before, traces = self._traces, dict[TraceSource, Trace]()
        stamps = {source: stamp_of(source) for source in wanted}
        for source, stamp in stamps.items():
            known = before.get(source)
            trace = known if known and stamp == self._stamps[source] else read_trace(source)
            if known and trace.has_ended:
                trace = known if known.has_ended else trace._replace(status_at=time.time())
            traces[source] = trace
        self._traces, self._stamps = traces, stamps
        if self._on_news and not traces.items() <= before.items():
            self._on_news()
