"""Times the commands, menu actions, MCP tools and public functions in homes of four sizes, side by side.

Each figure is the least processor time of a few runs that take turns, in milliseconds, with that of child
processes such as git. Words on the command line select the rows that contain them.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, chdir, contextmanager, suppress
from functools import partial
from pathlib import Path
from unittest.mock import Mock

import pytest

from support.agents import payload
from support.git import Repository
from support.headless import running_tray
from support.made_up_history import commit_through, live
from support.simulation import Simulation, declared
from support.user import SCRIPTS, User, move_home
from tidelamp.core import Phrase, Rule, Signal, Situation, UnifiedAwarenessClock, reflect
from tidelamp.core.activity.spool import Spool
from tidelamp.core.engine.feature import Click, Handler
from tidelamp.core.errors import TidelampError
from tidelamp.core.features.journal.pulse_queue import PulseCopy, save_copies
from tidelamp.core.features.workspaces.registry import Workspaces
from tidelamp.core.formats.times import DAY, HOUR, MINUTE
from tidelamp.tray_app.agents.body_tools import BodyTools
from tidelamp.tray_app.agents.hook import spool_event

# At scale 1 a home has a year of history, and a project with 5,000 files and about as many pulses.
HOMES = {"empty": (0, False), "usual": (1, True), "x10": (10, True), "x10 no git": (10, False)}
HOT = ("go", "battery", "clock", "status --format line")  # these may take 1.5 times the empty home's time
COMMANDS = """--version; status; status --json; status --format waybar; beliefs; atmosphere; awake; situation;
    why; battery until 2h; battery replay ../battery.csv; battery import ../battery.csv; pulse a-note;
    pulse --undo; log; log --grep leak; recap; recap --since 30d; workspace list; drain --seconds 0.1;
    drain --day today; pause 0; remind 2h tea; schedule list; hook; statusline; connect codex;
    icon --cycle 3 --percent 5 --out ../i.png;
    autostart status; completion bash; doctor; patterns check; uninstall; quit"""
LONG = (
    "palette",
    "history --out ../history.html",
    "export --format json --force --out ../all.json",
    "patterns scan .",
)
MAY_FAIL = ("go", "doctor")  # the agents here have no terminal, and there is no desktop
# The other clicks start one of the commands above or a browser, or change the machine.
CLICKS = "pulse pulse_with_note undo_pulse restore_pulses copy_today copy_stand_up use_workspace go"
TOOLS = {
    "body": (),
    "log_pulse": ("a note",),
    "pick_atmosphere": ("auto",),
    "add_reminder": ("tea", "0 16 * * *", "Tea"),
    "request_action": ("none",),
    "check_repeats": (),
    "battery_until": ("2h",),
    "recap": (),
}


class Home:
    def __init__(self, path, scale, in_git):
        self.path, self.scale, self.project = path, scale, path / "orbit"
        self.project.mkdir(parents=True)
        with self.entered():
            self.user = User(path)
            self.user.write_settings("alerts.low_percent = 25\n")
            (path / ".gitconfig").write_text("[user]\nemail = me@example.invalid\n")
            now, rows = int(time.time()), range(2 + 2000 * scale)
            log = (f"{now - 10 * DAY * scale - HOUR + 60 * n},{100 - n % 90},discharging\n" for n in rows)
            (path / "battery.csv").write_text("".join(log))
            if scale:
                self._fill(now, in_git)

    def _fill(self, now, in_git):
        folders, days = self.user.folders, 365 * self.scale
        live(folders, self.path, days=days, now=now, step=30 * MINUTE, calls_a_day=10, pulses_a_day=20)
        for n in range(5000 * self.scale):
            file = self.project / f"part{n // 1000}/module{n // 25}/file{n}.{'md' if n % 50 else 'py'}"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("" if n % 50 else f"def part{n}(rows):\n    return sorted(rows)[{n}:]\n")
            os.utime(file, (now, now - n * 7919 % (30 * DAY)))
        if in_git:
            commit_through(self.path, days=days, now=now, a_day=3)
            Repository(self.project).git("add", ".")
            Repository(self.project).git("commit", "--message", "Add the files")
        project = Workspaces(folders).use(str(self.project))
        lines = project.journal.read_text("utf-8").splitlines()[-40 * self.scale :]
        save_copies(project, [PulseCopy(str(n), now, x) for n, x in enumerate(lines)])
        for n in range(3 * self.scale):
            event = payload(
                "PreToolUse" if n else "PermissionRequest", session_id=f"run {n}", cwd=str(self.project)
            )
            spool_event(Spool(str(folders.data)), "claude-code", event.encode())
        self.user.run("status")

    @contextmanager
    def entered(self):
        with pytest.MonkeyPatch.context() as patch, chdir(self.project):
            move_home(patch, self.path)
            yield

    def run(self, command):
        done = self.user.run(*command.split(), cwd=self.project, input=payload(), expect=None)
        assert not (done.returncode and self.scale) or command in MAY_FAIL, done.stderr

    def run_unscanned(self, command):
        shutil.rmtree(self.user.folders.data / "scans", ignore_errors=True)
        self.run(command)

    def use_tool(self, name, arguments):
        getattr(BodyTools(self.user.folders), name)(*arguments)

    def click(self, name):
        desktop = Mock(ask_text=lambda *_: "a note", ask_text_or=lambda *_: ("a note", False))
        argument = "" if name == "go" else str(self.project)
        declared(Handler)[name].run(Click(argument, self.user.folders, desktop, self.sim.engine.snapshot))


def milliseconds(home, work):
    def spent():
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return 1000 * (time.process_time() + children.ru_utime + children.ru_stime)

    with home.entered():
        began = spent()
        with suppress(TidelampError):  # an empty home has nothing to undo, and no agent to go to
            work(home)
        return spent() - began


def row(homes, name, work, rounds=2):
    """Print a row, and return its worst time as a multiple of the empty home's."""
    if sys.argv[1:] and not any(word in name for word in sys.argv[1:]):
        return 0
    times = [[milliseconds(home, work) for home in homes] for _ in range(rounds)]
    best = list(map(min, zip(*times, strict=True)))
    print(f"{name[:38]:38}{''.join(f'{each:11.1f}' for each in best)}{max(best) / best[0]:9.1f}", flush=True)
    return max(best) / best[0]


def chain_of_rules(home):
    steps = range(1 + 1000 * home.scale)
    rules = [Rule(f"IC{n}", {f"p{n}": "Y"}, "I", lambda _, n=n: [Phrase(f"p{n + 1}", "Y")]) for n in steps]
    reflect(Situation("F", "C"), rules, Signal("S", "IC", "I", (Phrase("p0", "Y"),)))


def many_signals(home):
    situation, rules = Situation("F", "C"), [Rule("IC", {"p0": "Y"}, "I")]
    for n in range(1 + 1000 * home.scale):
        reflect(situation, rules, Signal("S", "IC", "I", (Phrase(f"p{n}", "Y"),)))


def busy_clock(home):
    clock = UnifiedAwarenessClock()
    for n in range(1 + 1000 * home.scale):
        clock.record_interaction("tool", f"name {n}")
        clock.record_ontology_change("rename", [f"file {n}"], sheaf_violated=n % 9 == 0)
        clock.tick(0.0001)


def main(root):
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled
    os.environ.pop("PYTHONUNBUFFERED", None)
    homes = [Home(root / str(n), *size) for n, size in enumerate(HOMES.values())]
    show = partial(row, homes)
    print(f"{'':38}{''.join(f'{name:>11}' for name in HOMES)}    worst")
    show("python -c pass", lambda _: subprocess.run([SCRIPTS / "python", "-c", "pass"], check=True), rounds=5)
    worst = max([show(each, partial(Home.run, command=each), rounds=5) for each in HOT])
    for each in HOT:
        show(f"{each}, no saved scan", partial(Home.run_unscanned, command=each), rounds=1)
    with ExitStack() as trays:
        for home in homes:
            with home.entered():
                trays.enter_context(running_tray(home.user))
        for each in HOT:
            show(f"{each}, with a tray", partial(Home.run, command=each), rounds=3)
    show = partial(row, homes[:3])
    for each in map(str.strip, COMMANDS.split(";")):
        show(each, partial(Home.run, command=each))
    for each in LONG:
        show(each, partial(Home.run, command=each), rounds=1)
    for name, given in TOOLS.items():
        show(f"MCP {name}", partial(Home.use_tool, name=name, arguments=given), rounds=1)
    for home in homes[:3]:
        home.sim = Simulation(home.user.folders)
        home.sim.settle()
    show("menu opens", lambda home: (home.sim.tick(0, files_changed=True), home.sim.view()))
    for name in CLICKS.split():
        show(f"menu {name}", partial(Home.click, name=name))
    for home in homes[:3]:
        home.sim.close()
    for work in (chain_of_rules, many_signals, busy_clock):
        show(f"API {work.__name__}", work, rounds=1)
    show("erase --yes", partial(Home.run, command="erase --yes"), rounds=1)
    return worst > 1.5


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch:
        sys.exit(main(Path(scratch)))
