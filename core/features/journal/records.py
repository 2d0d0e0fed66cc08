"""Reading a workspace's journal and its last sample together, which is all that a reading needs."""

from collections.abc import Sequence
from typing import NamedTuple

from ...errors import TidelampError, describe
from ...formats.times import iso_utc
from ...store.settings import Settings
from ..workspaces.workspace import Workspace
from .entries import Pulse
from .journal import JournalSummary, summarise_journal
from .last_sample import LastSample, read_last_sample
from .reading import Reading, compute_reading, is_future


class JournalAndSample(NamedTuple):
    """What a workspace's two files say."""

    journal: JournalSummary
    last_sample: LastSample
    journal_is_readable: bool = True

    def reading(
        self, now: float, waiting: Sequence[Pulse], energy_24h: float, settings: Settings
    ) -> Reading | None:
        if not self.journal_is_readable:
            return None
        times = [*self.journal.times, *(pulse.time for pulse in waiting)]
        return compute_reading(now, times, self.last_sample.sampled_at, energy_24h, settings)

    def why_unreadable(self, workspace: Workspace) -> str:
        return self.journal.problems[0] if self.journal.problems else workspace.why_unavailable()

    def problems(self, workspace: Workspace, now: float) -> tuple[str, ...]:
        found = self.journal.problems + self.last_sample.problems
        if (sampled_at := self.last_sample.sampled_at) is not None and is_future(sampled_at, now):
            found += (
                f"a sample in the future, not counted: see {iso_utc(sampled_at)} in {workspace.last_sample}",
            )
        return found


OUT_OF_REACH = JournalAndSample(JournalSummary(), LastSample(), journal_is_readable=False)


def read_records(workspace: Workspace, now: float, earlier: JournalSummary | None = None) -> JournalAndSample:
    """It never raises: a journal out of reach is one of the problems."""
    if not workspace.has_files_in_reach():
        return OUT_OF_REACH
    return workspace.read_files(lambda: _read_records(workspace, now, earlier)) or OUT_OF_REACH


def _read_records(workspace: Workspace, now: float, earlier: JournalSummary | None) -> JournalAndSample:
    last_sample = read_last_sample(workspace)
    try:
        return JournalAndSample(summarise_journal(workspace, now, earlier), last_sample)
    except (OSError, TidelampError) as error:
        unread = JournalSummary(problems=(f"cannot read the journal: {describe(error)}",))
        return JournalAndSample(unread, last_sample, journal_is_readable=False)
