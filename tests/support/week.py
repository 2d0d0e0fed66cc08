"""A real week of work: three repositories, a work tree, another author, a rebase, agents and pulses.

`EXPECTED` is worked out by hand from the script below, and by none of Tidelamp's code.
"""

import json
import time
from datetime import datetime, timedelta
from unittest import mock

from support.git import Repository
from tidelamp.core.activity.spool import Spool
from tidelamp.core.features.journal.pulses import log_pulse
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.store.settings import Settings
from tidelamp.tray_app.agents.hook import spool_event

HOSTILE = "Drop *all* <b>tags</b> & [links](http://x) `rm` \x1b[31m_now_"
FIRST_DAY = 6  # days before today


def at(days_ago, clock):
    day = datetime.now().date() - timedelta(days=days_ago)
    return datetime.fromisoformat(f"{day}T{clock}").timestamp()


class Week:
    def __init__(self, folders, home, empty=False):
        self.folders = folders
        (home / ".gitconfig").write_text("[user]\nemail = Me@example.invalid\nname = Me\n")
        if empty:
            return
        self.orbit, self.comet, self.quiet = (Repository(home / name) for name in ("orbit", "comet", "quiet"))
        for repository in (self.quiet, self.comet, self.orbit):
            self.commit(repository, at(40, "09:00"), "Begin")
            Workspaces(folders).add(repository.path)
        self._live()

    def commit(self, repository, when, subject, author="me@example.invalid", folder=""):
        (repository.path / folder / f"{int(when)}.txt").write_text(subject)
        repository.git("add", repository.path / folder / f"{int(when)}.txt")
        dates = {"GIT_AUTHOR_DATE": f"@{when:.0f} +0000", "GIT_COMMITTER_DATE": f"@{when:.0f} +0000"}
        repository.git("commit", "-m", subject, f"--author=Someone <{author}>", env=dates)

    def pulse(self, repository, when, note=""):
        log_pulse(Workspaces(self.folders).at(repository.path), note, Settings(), when)

    def agent(self, folder, start, minutes):
        """One turn, with a tool call every five minutes."""
        steps = [
            (0, "UserPromptSubmit"),
            *((m, "PostToolUse") for m in range(5, minutes, 5)),
            (minutes, "Stop"),
        ]
        for minute, event in [*steps, (minutes, "SessionEnd")]:
            self.hook(folder, str(start), start + 60 * minute, event)

    def hook(self, folder, session, when, event, agent="claude-code"):
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(folder), "tool_name": "Read"}
        with mock.patch.object(time, "time", return_value=when):
            spool_event(Spool(str(self.folders.data)), agent, json.dumps(payload).encode())

    def _live(self):
        orbit, comet = self.orbit, self.comet
        self.commit(orbit, at(6, "10:00"), "Add the parser")
        self.pulse(orbit, at(6, "10:30"), "found the leak")
        self.agent(orbit.path, at(6, "11:00"), 40)
        orbit.git("worktree", "add", "-b", "billing", orbit.path / ".claude/worktrees/billing")
        tree = Repository(orbit.path / ".claude/worktrees/billing")
        self.commit(tree, at(5, "14:00"), "Bill by the month")
        self.agent(tree.path, at(5, "23:40"), 50)  # over midnight
        self.commit(orbit, at(4, "09:00"), "Their fix", author="them@example.invalid")
        self.commit(comet, at(4, "16:00"), HOSTILE)
        self.commit(orbit, at(3, "09:00"), "Fix the leak")
        self.pulse(orbit, at(3, "09:05"))
        self.agent(comet.path, at(3, "13:00"), 30)
        self.pulse(comet, at(3, "17:00"), "# ready for review")
        tree.git("branch", "before-rebase")
        tree.git("rebase", "main")
        (orbit.path / ".git/info/exclude").write_text(".claude\n")
        for name in ("draft.py", "plan.md"):
            (orbit.path / name).touch()


# Since the first day: the branch, uncommitted files, notes, subjects and agents' minutes.
EXPECTED = {
    "orbit": ("main", 2, ["found the leak", ""], ["Add the parser", "Bill by the month", "Fix the leak"], 90),
    "comet": ("main", 0, ["# ready for review"], [HOSTILE.replace("\x1b", " ")], 30),
}
