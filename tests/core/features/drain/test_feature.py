"""The real engine and hook, with real agents whose counts of processor time the test turns by hand."""

import subprocess
from collections import Counter
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from support.agents import payload
from support.loads import SPIN, running
from support.needs import linux_only
from support.simulation import Simulation
from support.waiting import wait_for
from tidelamp.core.beliefs.event import Event
from tidelamp.core.engine.sampler import Sensor
from tidelamp.core.features.agents.runs import AgentsState
from tidelamp.core.features.battery.reading import State
from tidelamp.core.features.drain import processes, shares
from tidelamp.core.features.drain.days import program_days
from tidelamp.core.features.drain.feature import Drain
from tidelamp.core.formats.times import HOUR, MINUTE, local_day, start_of_day

pytestmark = linux_only


class Machine:
    def __init__(self, sim, user, stack, monkeypatch):
        self.sweeps = self.reads_by_id = 0
        self._sim, self._user, self._stack = sim, user, stack
        self._loads, self._used, self._at = {}, Counter(), 0
        self._read = processes.read_from_proc
        monkeypatch.setattr(processes, "read_from_proc", self._counted)
        monkeypatch.setattr(shares, "time", SimpleNamespace(monotonic=lambda: sim.now.awake))
        sim.read(100, state=State.FULL)
        sim.reads_processes = True

    def load(self, pid, cores):
        self._catch_up()
        self._loads[pid] = cores

    def start(self, script="read _"):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return self._stack.enter_context(running("sh", "-c", script, **pipes))

    def hook(self, agent, *events):
        for event in events:
            self._user.run("hook", input=payload(event, pid=agent.pid, session_id=f"s{agent.pid}"))
        wait_for(self.knows_every_process)

    def knows_every_process(self):
        self._sim.tick(0, files_changed=True)
        return all(each.started for each in self._sim.engine.snapshot.of(AgentsState).terminals.values())

    def minutes(self, count):
        self._sim.run(count * MINUTE, step=MINUTE)

    def _catch_up(self):
        now = self._sim.now.awake
        self._used.update({pid: cores * (now - self._at) for pid, cores in self._loads.items()})
        self._at = now

    def _counted(self, pids):
        self._catch_up()
        self.sweeps += pids is None
        for each in self._read(pids):
            self.reads_by_id += pids is not None
            yield each._replace(own_seconds=self._used[each.pid], reaped_seconds=0)


@pytest.fixture
def machine(sim, user, monkeypatch):
    with ExitStack() as stack:
        yield Machine(sim, user, stack, monkeypatch)


def notices(sim, name="warn_runaway"):
    return [a.notice for a in sim.decisions if a.notice and a.subject.name == name]


def test_on_mains_with_no_agent_nothing_is_read_until_somebody_looks(sim, machine):
    machine.minutes(30)
    sim.report()
    assert (machine.sweeps, machine.reads_by_id) == (0, 0)
    machine.load(machine.start().pid, 0.5)
    rows = len(sim.labels("battery"))
    next(each for each in sim.engine.features if isinstance(each, Drain)).menu_opened()
    sim.tick(0)
    assert "Measuring…" in sim.labels("battery")

    def shows_the_load():
        sim.engine.sampler.read_soon(["processes"])
        sim.tick(1)
        return "Busiest now: sh 50%" in sim.labels("battery")

    wait_for(shows_the_load)
    assert len(sim.labels("battery")) == rows
    machine.minutes(30)
    assert machine.sweeps <= 3
    assert "Measure now…" in sim.labels("battery")


def test_ten_idle_runs_cost_no_sweeps(machine):
    for number in range(10):
        machine.hook(machine.start(), "Stop" if number else "SessionStart")
    machine.minutes(20)
    assert machine.sweeps == 2
    machine.reads_by_id = 0
    machine.minutes(60)
    assert (machine.sweeps, machine.reads_by_id) == (2, 9 * 12)


def test_high_drain_names_the_busiest_programs(sim, machine):
    machine.load(machine.start().pid, 0.9)
    sim.reads_processes = False
    for _ in range(4):
        sim.read(*range(100, 40, -1), seconds=450)
        sim.read(100, state=State.FULL, seconds=HOUR)
    sim.reads_processes = True
    sim.read(*range(100, 40, -1), seconds=90)
    (notice,) = notices(sim, "warn_high_drain")
    assert notice.body.endswith("Busiest now: sh 90%.")


def test_on_battery_a_sweep_runs_every_third_minute(sim, machine):
    sim.read(80)
    machine.minutes(30)
    assert machine.sweeps == 10


@pytest.mark.parametrize(("load", "has_swept"), [(0, False), (1, True)])
def test_with_the_processor_at_rest_none_runs_on_battery_either(folders, user, monkeypatch, load, has_swept):
    sim = Simulation(folders, [Sensor("load", lambda now: [Event("load", "system", load, now)])])
    with ExitStack() as stack:
        stack.callback(sim.close)
        machine = Machine(sim, user, stack, monkeypatch)
        sim.read(80)
        machine.minutes(10)
    assert bool(machine.sweeps) == has_swept


def test_an_agent_that_spins_after_its_turn_is_said_once_and_explained(sim, user, machine):
    agent = machine.start()
    machine.load(agent.pid, 1)
    machine.hook(agent, "UserPromptSubmit")
    machine.minutes(30)
    machine.hook(agent, "Stop")
    machine.minutes(10)
    assert notices(sim) == []
    machine.minutes(2)
    said = f"Claude Code in orbit (process {agent.pid}) has used 100% of a core for 10 min"
    assert [said in each.body for each in notices(sim)] == [True]
    assert [each["pid"] for each in sim.report().data["runaways"]] == [agent.pid]
    assert said in user.run("why").stdout

    machine.hook(agent, "UserPromptSubmit")
    machine.minutes(1)
    assert sim.report().data["runaways"] == []
    machine.hook(agent, "Stop")
    machine.minutes(20)
    assert (len(notices(sim)), len(sim.report().data["runaways"]), agent.poll()) == (1, 1, None)


def test_one_that_rests_and_then_spins_again_is_not_said_twice(sim, machine):
    machine.hook(agent := machine.start(), "Stop")
    for cores, minutes in ((1, 13), (0, 3), (1, 20)):
        machine.load(agent.pid, cores)
        machine.minutes(minutes)
    assert (len(notices(sim)), len(sim.report().data["runaways"])) == (1, 1)


def test_what_an_ended_session_left_behind_is_watched_by_id(sim, machine):
    agent = machine.start("exec 3<&0; sh -c 'read _; sleep 600 & echo $!; wait' <&3 & echo; wait")
    agent.stdout.readline()
    machine.hook(agent, "UserPromptSubmit", "Stop")
    machine.minutes(1)
    agent.kill()
    machine.hook(agent, "SessionEnd")
    machine.minutes(2)
    sweeps = machine.sweeps
    print(file=agent.stdin, flush=True)
    machine.load(child := int(agent.stdout.readline()), 1)
    machine.minutes(25)
    (notice,) = notices(sim)
    assert f"sleep (process {child}), left behind by Claude Code in orbit," in notice.body

    machine.load(child, 0)
    machine.minutes(2)
    assert [each.reason for each in sim.decisions if each.stops] == ["it is no longer true"]
    machine.reads_by_id = 0
    machine.minutes(10)
    assert (machine.sweeps, machine.reads_by_id) == (sweeps, 0)


@pytest.mark.parametrize("case", ["light", "stops", "sleeps", "asks", "off"])
def test_what_is_no_runaway(sim, user, machine, case):
    agent = machine.start()
    user.write_settings("[alerts]\nrunaway = false" if case == "off" else "")
    machine.load(agent.pid, 0.3 if case == "light" else 1)
    machine.hook(agent, "UserPromptSubmit", "PermissionRequest" if case == "asks" else "Stop")
    machine.minutes(8)
    if case == "sleeps":
        sim.tick(HOUR, asleep=True)
        machine.minutes(1)
    if case in ("stops", "sleeps"):
        machine.load(agent.pid, 0)
    machine.minutes(20)
    assert notices(sim) == []
    assert (("warn_runaway", "alerts.runaway is off in the settings") in sim.withheld()) == (case == "off")


def test_one_that_never_rests_is_a_runaway_though_a_loaded_machine_gives_it_little(sim, machine):
    machine.load((agent := machine.start(SPIN)).pid, 0.3)
    machine.hook(agent, "Stop")
    machine.minutes(13)
    assert ["30% of a core" in each.body for each in notices(sim)] == [True]


def test_an_agent_that_begins_to_spin_an_hour_after_its_turn_is_found(sim, machine):
    machine.hook(agent := machine.start(), "Stop")
    machine.minutes(60)
    machine.load(agent.pid, 1)
    machine.minutes(16)
    assert len(notices(sim)) == 1


def recorded(sim, store):
    sim.engine.save()
    return {(each.day, each.name): each.cpu_seconds for each in program_days(store, "", "9")}


def test_only_time_on_battery_is_recorded_and_a_restart_adds_to_it(sim, store, machine):
    sim.tick(start_of_day(sim.now.wall) + 33 * HOUR - sim.now.wall, asleep=True)
    today = local_day(sim.now.wall)
    machine.load(machine.start().pid, 0.5)
    machine.load((agent := machine.start()).pid, 1)
    machine.hook(agent, "UserPromptSubmit")
    machine.minutes(10)
    assert recorded(sim, store) == {}
    sim.read(80)
    machine.minutes(30)
    sim.read(80, state=State.CHARGING)
    machine.minutes(20)
    first = recorded(sim, store)
    assert 27 * MINUTE <= first[today, "Claude Code in orbit"] <= 32 * MINUTE
    assert first[today, "sh"] == first[today, "Claude Code in orbit"] / 2
    assert program_days(store, today, today)[0][2:4] == ("claude-code", "orbit")
    sim.restart()
    wait_for(machine.knows_every_process)  # or the agent would count as "sh" until its process is checked
    sim.read(80)
    machine.minutes(10)
    assert recorded(sim, store)[today, "sh"] - first[today, "sh"] == pytest.approx(4.5 * MINUTE, abs=MINUTE)


def test_work_on_either_side_of_midnight_goes_to_its_own_day(sim, store, machine):
    sim.tick(start_of_day(sim.now.wall) + 47.5 * HOUR - sim.now.wall, asleep=True)
    machine.load(machine.start().pid, 1)
    sim.read(80)
    machine.minutes(90)
    assert list(recorded(sim, store).values()) == pytest.approx([30 * MINUTE, 60 * MINUTE], abs=4 * MINUTE)
