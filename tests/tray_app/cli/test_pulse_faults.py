"""An acknowledged pulse is never lost, doubled or torn: the installed commands, with real faults."""

import json
import os
import random
import re
import subprocess
import time
from collections import Counter

import pytest

from support.git import Repository
from support.journals import entry, snapshot, touch, write_journal
from support.needs import linux_only, missing, need_programs
from support.user import SCRIPTS

pytestmark = linux_only

TIDELAMP = SCRIPTS / "tidelamp"
WHOLE_LINE = r"## \S+Z \| [A-Z]+ \d\.\d{3} \| recency=\S+ energy=\S+ rhythm=\S+ chrono=\d\.\d\d(?: — (.+))?\n"
IN_OWN_MOUNTS = ("unshare", "--user", "--map-root-user", "--mount")


@pytest.fixture
def orbit(user):
    touch(user.home, "orbit/main.py")
    user.run("workspace", "add", "orbit")
    return user.home / "orbit"


def notes_in(journal):
    """Read with no help from the product; a torn line fails."""
    lines = journal.read_text("utf-8").splitlines(keepends=True)
    matches = [re.fullmatch(WHOLE_LINE, line) for line in lines]
    assert all(matches), lines
    return [match[1] for match in matches]


def start_pulse(*arguments):
    return subprocess.Popen(
        [TIDELAMP, "pulse", *arguments], stderr=subprocess.DEVNULL, cwd=os.environ["HOME"]
    )


def shell(script, *wrapper):
    """Run a script that must succeed at every line, in the user's home folder."""
    if wrapper:
        need_programs(wrapper[0])
        if subprocess.run([*wrapper, "true"], capture_output=True).returncode:
            missing(f"`{' '.join(wrapper)}` is not allowed here")
    environment = os.environ | {"PATH": f"{SCRIPTS}:{os.environ['PATH']}"}
    options = {
        "cwd": os.environ["HOME"],
        "env": environment,
        "capture_output": True,
        "text": True,
        "timeout": 240,
    }
    done = subprocess.run([*wrapper, "sh", "-ec", script], **options)
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
    return done


def without_root_powers():
    return ("unshare", "--user") if os.geteuid() == 0 else ()


def test_many_writers_at_once(orbit):
    notes = [f"{index} {'x' * 3990}" for index in range(8)]
    writers = [start_pulse(note) for note in notes] + [start_pulse() for _ in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 12
    shell("tidelamp log")
    assert Counter(notes_in(orbit / "memory/pulse_log.md")) == Counter([*notes, *[None] * 4])
    assert json.loads((orbit / "data/last_coherence.json").read_text())["label"]


@pytest.mark.parametrize("rounds", [12, pytest.param(400, marks=pytest.mark.slow)])
def test_kill_9_at_random_moments(user, orbit, rounds):
    chance, acknowledged = random.Random(9), []
    started = time.monotonic()
    user.run("pulse", "first")
    usual_seconds = time.monotonic() - started
    for index in range(rounds):
        writer = start_pulse(f"{index} {'x' * 3990}")
        time.sleep(usual_seconds * chance.uniform(0.6, 1.1))  # the first part is Python starting
        writer.kill()
        if writer.wait() == 0:
            acknowledged.append(str(index))
    user.run("pulse", "last")
    landed = [note.split()[0] for note in notes_in(orbit / "memory/pulse_log.md")]
    assert len(landed) == len(set(landed))
    assert {"first", *acknowledged, "last"} <= set(landed)


@pytest.mark.parametrize("call", ["fsync", "/^rename"])
@pytest.mark.parametrize("nth", [1, 2, 3])
def test_kill_9_at_each_step_of_landing_a_kept_pulse(user, orbit, call, nth):
    need_programs("strace")
    orbit.rename(user.home / "away")
    user.run("pulse", "kept")
    (user.home / "away").rename(orbit)
    kill = ["strace", "-o", os.devnull, f"--trace={call}", f"--inject={call}:signal=KILL:when={nth}"]
    assert subprocess.run([*kill, TIDELAMP, "log"], cwd=orbit, capture_output=True).returncode == -9
    user.run("log")
    assert notes_in(orbit / "memory/pulse_log.md") == ["kept"]


def test_a_full_disk_under_the_workspace_tears_nothing_and_the_pulse_lands_later(user):
    done = shell(
        f"""mkdir disk; mount -t tmpfs -o size=64k tmpfs disk; mkdir disk/orbit; cd disk/orbit
        tidelamp workspace add .; tidelamp pulse {"a" * 3000}; cp memory/pulse_log.md ~/before
        cat /dev/zero > ../filler || true
        tidelamp pulse {"b" * 3000}
        cmp memory/pulse_log.md ~/before
        rm ../filler; tidelamp pulse c; cp memory/pulse_log.md ~/after""",
        *IN_OWN_MOUNTS,
    )
    assert re.search("the pulse is kept.*No space left", done.stderr)
    assert notes_in(user.home / "after") == ["a" * 3000, "b" * 3000, "c"]


def test_a_full_disk_under_everything_keeps_pulses_while_it_can_then_says_so(user):
    done = shell(
        f"""mkdir disk; mount -t tmpfs -o size=256k tmpfs disk; export XDG_DATA_HOME=~/disk
        tidelamp pulse 0 {"x" * 3000}
        cat /dev/zero > disk/filler || true
        for n in $(seq 40); do tidelamp pulse $n {"é" * 3000} || break; echo $n; done
        rm disk/filler; tidelamp log > /dev/null; cp disk/tidelamp/*/memory/pulse_log.md after""",
        *IN_OWN_MOUNTS,
    )
    acknowledged = done.stdout.split()
    assert acknowledged and re.search("the pulse was not logged.*No space left.*its note was", done.stderr)
    assert [note.split()[0] for note in notes_in(user.home / "after")] == ["0", *acknowledged]


def test_an_unmounted_or_read_only_disk_gets_its_pulses_when_it_is_back(user):
    done = shell(
        """mkdir disk orbit; mount -t tmpfs tmpfs disk; mount --bind disk orbit
        tidelamp workspace add orbit; tidelamp pulse one
        umount orbit; tidelamp pulse two; test -z "$(ls -A orbit)"
        mount --bind disk orbit; mount -o remount,ro,bind orbit; tidelamp pulse three; tidelamp log --json
        mount -o remount,rw,bind orbit; tidelamp pulse four; cp disk/memory/pulse_log.md after""",
        *IN_OWN_MOUNTS,
    )
    assert "not mounted" in done.stderr and "Read-only file system" in done.stderr
    assert [pulse["note"] for pulse in json.loads(done.stdout)] == ["one", "two", "three"]
    assert notes_in(user.home / "after") == ["one", "two", "three", "four"]


def test_folders_without_permission(orbit):
    touch(orbit, "locked/x", "unsearchable/x")
    done = shell(
        """cd orbit; chmod 0 locked; chmod 400 unsearchable; chmod 500 .
        field-strength --fossil --note patient; chmod 700 . locked unsearchable; tidelamp log > /dev/null""",
        *without_root_powers(),
    )
    assert json.loads(done.stdout)["components"]["energy_24h"] == 1
    assert "2 folders in orbit could not be read" in done.stderr and "the pulse is kept" in done.stderr
    assert notes_in(orbit / "memory/pulse_log.md") == ["patient"]


@pytest.mark.parametrize(
    "plant",
    [
        "ln -s ~/other memory; ln -s ~/other data",
        "mkdir memory data; for name in $NAMES; do ln -s ~/other/precious $name; done",
        "mkdir memory data; for name in $NAMES; do ln -s ~/other/not-yet $name; done",
        "mkdir memory data; for name in $NAMES; do ln -s /dev/zero $name; done",
        "mkdir memory data; mkfifo $NAMES",
    ],
)
def test_planted_links_and_pipes_turn_no_write_aside_and_hang_nothing(user, orbit, plant):
    touch(user.home, "other/precious")
    (user.home / "other/precious").write_text("{}")
    user.write_settings("[coherence]\nbridge = true")
    before = snapshot(user.home / "other")
    names = "memory/pulse_log.md data/last_coherence.json data/state.json .gitignore"
    done = shell(
        f"""cd orbit; NAMES='{names}'; {plant}
        tidelamp pulse kept; field-strength || test $? = 2
        rm memory 2> /dev/null || rm memory/*; tidelamp pulse landed"""
    )
    assert "follows no links" in done.stderr and "the bridge wrote nothing" in done.stderr
    assert snapshot(user.home / "other") == before
    assert notes_in(orbit / "memory/pulse_log.md") == ["kept", "landed"]


def test_nothing_in_a_workspaces_git_configuration_is_run(user, orbit):
    repository, witness = Repository(orbit), user.home / "was-run"
    repository.commit("*.log", ".gitignore")
    for key in ("core.fsmonitor", "core.pager", "filter.any.clean"):
        repository.git("config", key, f"touch {witness}; false")
    (orbit / ".gitattributes").write_text("* filter=any")
    shell("cd orbit; field-strength --fossil; tidelamp pulse; tidelamp workspace list")
    assert not witness.exists()
    repository.git("status", check=False)
    assert witness.exists(), "the trap does not work even for git"


def capped(command, seconds=20, megabytes=150):
    return shell(f"cd orbit; ulimit -t {seconds}; ulimit -d {megabytes * 1024}; {command}")


def test_a_journal_past_its_limit_is_refused_quickly(orbit):
    journal = write_journal(orbit, "")
    os.truncate(journal, 200_000_001)
    done = capped(
        "for it in 'tidelamp pulse' 'tidelamp log' field-strength; do $it || echo $?; done", seconds=3
    )
    assert done.stdout.split() == ["2"] * 3
    assert done.stderr.count("over the limit of 200 MB") == 3
    assert journal.stat().st_size == 200_000_001


def test_a_huge_or_deep_last_sample_is_ignored(orbit):
    touch(orbit, "data/last_coherence.json")
    os.truncate(orbit / "data/last_coherence.json", 2**32)
    assert "over the limit" in capped("field-strength", seconds=3).stderr
    (orbit / "data/last_coherence.json").write_text("[" * 500_000)
    assert "100 levels" in capped("field-strength", seconds=3).stderr


@pytest.mark.parametrize(
    "rules", ["*a" * 40 + "*b", "[" + "\\a" * 400, "a*?b\n" * 190_000], ids=["stars", "bracket", "endless"]
)
def test_hostile_ignore_rules_do_not_hold_up_a_pulse(orbit, rules):
    touch(orbit, *(f"{'a' * 200}{index}" for index in range(500)))
    (orbit / ".gitignore").write_text(rules)
    capped("tidelamp pulse through", seconds=5)
    assert notes_in(orbit / "memory/pulse_log.md") == ["through"]


@pytest.mark.slow
@pytest.mark.parametrize("line", [entry(time.time() - 60, "a note"), "x" * 100], ids=["entries", "one line"])
def test_a_journal_just_within_its_limit_works(orbit, line):
    write_journal(orbit, line.encode() * (199_000_000 // len(line.encode())))
    done = capped(
        "tidelamp pulse needle; tidelamp log --grep needle --json; tidelamp pulse --undo", seconds=60
    )
    assert [pulse["note"] for pulse in json.loads(done.stdout)] == ["needle"]


@pytest.mark.parametrize("megabytes", [30, pytest.param(199, marks=pytest.mark.slow)])
def test_undo_and_log_take_no_more_memory_for_a_long_journal(orbit, megabytes):
    line = entry(time.time() - 60, "🌊" + "x" * 900).encode()
    count = megabytes * 1_000_000 // len(line)
    journal = write_journal(orbit, line * count + b"## 2020-01-01 10:00 oldest\n## 2020-01-02 10:00 undone\n")
    capped("tidelamp pulse --undo; tidelamp log > ../listed", seconds=60, megabytes=100)
    assert journal.stat().st_size == len(line) * count + len("## 2020-01-01 10:00 oldest\n")
    with (orbit.parent / "listed").open("rb") as listed:
        assert (next(listed).split()[-1], sum(1 for _ in listed)) == (b"oldest", count)


@pytest.mark.slow
def test_a_workspace_past_its_limit_gives_a_partial_reading(orbit):
    touch(orbit, *(f"thousand/{index}" for index in range(1000)))
    done = shell(
        """cd orbit; for n in $(seq 50); do mkdir -p many/$n; mount --bind thousand many/$n; done
        for n in $(seq 40); do mkdir $n; mount --rbind many $n; done
        ulimit -t 60; ulimit -d 60000; field-strength""",
        *IN_OWN_MOUNTS,
    )
    assert json.loads(done.stdout)["components"]["energy_24h"] == 1
    assert "partial reading: orbit has over 2,000,000 files" in done.stderr
