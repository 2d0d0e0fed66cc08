"""Each run's latest trace: from the watcher in the tray, and read on the spot in a command."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from ..sessions import RunState, Session, SessionKey
from .reading import Trace, TraceSource, read_trace

if TYPE_CHECKING:
    from .watcher import Watcher


class LatestTraces:
    def __init__(self, on_news: Callable[[], None] | None) -> None:
        self._on_news = on_news
        self._watcher: Watcher | None = None
        self._sources: dict[tuple[object, ...], TraceSource] = {}

    def known(self) -> Mapping[TraceSource, Trace]:
        """Ask before the spool is drained: any hook that came before these traces is then taken in first."""
        return self._watcher.traces if self._watcher else {}

    def traces(
        self, sessions: Iterable[Session], known: Mapping[TraceSource, Trace]
    ) -> dict[SessionKey, Trace]:
        """Follows these from now on. One that is new has its trace at the next news."""
        wanted = {
            self._source_of(session): session.state is RunState.WORKING or bool(session.questions)
            for session in sessions
            if session.pid or session.trace_file
        }
        self._sources = {source[:-1]: source for source in wanted}
        if self._on_news is None:
            known = {source: read_trace(source) for source in wanted}
        elif wanted and self._watcher is None:
            from .watcher import Watcher

            self._watcher = Watcher(self._on_news)
        if self._watcher:
            self._watcher.follow(wanted)
        return {(source.agent, source.session): known[source] for source in wanted if source in known}

    def _source_of(self, session: Session) -> TraceSource:
        """The same for as long as its process and file are."""
        where = (session.agent, session.id, session.pid, session.start_ticks, session.trace_file)
        return self._sources.get(where) or TraceSource(*where, session.last_heard)
