"""`tidelamp patterns`, as a user runs it."""

import json
import os
import stat
import subprocess
import sys

import pytest

from support.needs import need_programs, posix_only
from support.rewriting import ROWS, ROWS_REWRITTEN, findings_in, source_of
from support.user import SCRIPTS
from tidelamp.core.features.patterns import editing, learning
from tidelamp.core.features.patterns.project import Project
from tidelamp.core.features.patterns.summary import load_summary, memory_folder

TOTAL = "def total(xs):\n    result = 0\n    for x in xs:\n        result += x\n    print(result)\n"
REPEATED = "".join(
    f"def f{n}(a):\n    b = a.open({n})\n    if b:\n        b.read()\n    a.close()\n" for n in range(3)
)


@pytest.fixture
def project(tmp_path):
    folder = tmp_path.resolve() / "my projéct"
    folder.mkdir()
    (folder / "app.py").write_bytes(ROWS.encode())
    return folder


def write(project, files):
    for name, text in files.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_bytes(text.encode())


def contents(project):
    return {path: path.read_bytes() for path in project.rglob("*") if path.is_file()}


def confidence(user, project):
    return {
        known["name"]: known["confidence"]
        for known in user.json("patterns", "state", project)["patterns"].values()
    }


def test_a_scan_is_reused_until_a_file_a_pattern_or_a_verdict_changes(user, project, monkeypatch):
    scans, scan = [], learning.scan
    monkeypatch.setattr(learning, "scan", lambda *arguments: scans.append(1) or scan(*arguments))

    def scanned():
        result = learning.remembered_scan(Project(user.folders, project, print), "everywhere", iter)
        return [each.id for each in (*result.findings, *result.discoveries)], len(scans)

    write(project, {"same.py": REPEATED})
    first, _ = scanned()
    assert (len(first), scanned()) == (2, (first, 1))
    user.run("patterns", "reject", first[0], "--in", project)
    assert scanned() == (first[1:], 2)
    write(project, {"same.py": ""})
    assert scanned() == ([], 3)
    write(user.folders.config, {"patterns.toml": "# none yet"})
    assert scanned() == ([], 4)


def test_scan_proposes_and_changes_nothing(user, project):
    need_programs("git")  # for .gitignore
    left_out = dict.fromkeys(["out/a.py", "node_modules/a.py", "a_pb2.py"], ROWS) | {
        "made.py": f"# @generated\n{ROWS}"
    }
    write(
        project,
        left_out
        | {".gitignore": "out/\n", "broken.py": "def (:\n", "same.py": REPEATED, "tests/test_a.py": REPEATED},
    )
    before = contents(project)
    done = user.run("patterns", "scan", project, "--json")
    result = json.loads(done.stdout)
    (finding,) = result["findings"]
    assert (finding["path"], finding["line"], finding["pattern"], finding["safe"]) == (
        "app.py",
        2,
        "filter_map",
        True,
    )
    assert ROWS.replace(finding["before"], finding["after"]) == ROWS_REWRITTEN
    assert finding["score"] == round(1 - len(finding["after"]) / len(finding["before"]), 3)
    assert [[place["path"] for place in each["places"]] for each in result["discoveries"]] == [
        ["same.py"] * 3
    ]
    assert "skipped" in done.stderr and "broken.py: invalid syntax at line 1" in done.stderr
    assert contents(project) == before
    state = user.json("patterns", "state", project)
    assert state["log"] == [
        "0:init",
        "1:q_scan(.)",
        f"1:s_score({finding['score']:.2f})",
        f"1:learn({result['discoveries'][0]['name']})",
    ]
    assert state["focus"] == {"target": "app.py", "q": "Can load_rows be shorter?", "score": finding["score"]}


def test_a_background_scan_is_silent_and_feeds_the_tray(user, project):
    write(project, {"broken.py": "def (:\n", "same.py": REPEATED})
    done = user.run("patterns", "scan", project, "--background", timeout=300)
    summary = load_summary(user.folders, project)
    assert (done.stdout, done.stderr, summary.question, summary.total) == (
        "",
        "",
        "Can load_rows be shorter?",
        2,
    )
    assert [(each.path, each.safe) for each in summary.findings] == [("app.py", True), ("same.py", False)]
    user.run("patterns", "apply", project, "--yes")
    assert [each.path for each in load_summary(user.folders, project).findings] == ["same.py"]


@posix_only
def test_a_terminal_gets_colour_and_a_progress_bar_but_no_escapes_from_the_code(user, project):
    import pty
    import termios

    write(project, {"app.py": ROWS.replace('","', '"\x1b[2J"')})
    write(project, {f"{number}.py": "" for number in range(100)})
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, 100))
    environment = os.environ | {"TERM": "xterm", "NO_COLOR": ""}
    subprocess.run(
        [SCRIPTS / "tidelamp", "patterns", "scan"],
        cwd=project,
        stdout=theirs,
        stderr=theirs,
        env=environment,
        check=True,
    )
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:
        shown = terminal.read(65536).decode()
    assert "Reading" in shown and "\x1b[31m-     rows = []" in shown and "\x1b[32m+     rows = [line" in shown
    assert "\x1b[2J" not in shown


def test_yes_writes_only_safe_rewrites_and_undo_takes_them_back(user, project):
    write(project, {"total.py": TOTAL})
    before = contents(project)
    assert "1 suggestion left" in user.run("patterns", "apply", project, "--yes").stderr
    assert contents(project) == before | {project / "app.py": ROWS_REWRITTEN.encode()}
    assert confidence(user, project) == {"filter_map": 0.6, "sum": 0.5}
    assert "Nothing was changed" in user.run("patterns", "apply", project, "--yes").stdout
    user.run("patterns", "undo", project)
    assert contents(project) == before
    assert "nothing to undo" in user.run("patterns", "undo", project).stdout


def test_undo_keeps_to_its_path_and_to_the_order_of_the_edits(user, project):
    user.run("patterns", "apply", project, "--yes")
    (first,) = (memory_folder(user.folders, project) / "undo").iterdir()
    first.rename(first.with_name("09" + first.name[2:]))  # as if the clock was set back afterwards
    write(project, {"b.py": ROWS, "c.py": ROWS})
    user.run("patterns", "apply", project, "--yes")

    def restored_by(path):
        user.run("patterns", "undo", path)
        return sorted(file.name for file in project.iterdir() if file.read_text() == ROWS)

    assert restored_by(project / "b.py") == ["b.py"]
    assert restored_by(project) == ["b.py", "c.py"]
    assert restored_by(project) == ["app.py", "b.py", "c.py"]


def test_a_failed_write_takes_the_place_of_no_undo(user, project, monkeypatch):
    def fail(*_):
        raise OSError("the disk is full")

    opened = Project(user.folders, project, print)
    monkeypatch.setattr(editing, "_replace", fail)
    with pytest.raises(OSError, match="full"):
        editing.Editor(opened, print).write("app.py", source_of(ROWS).digest, findings_in(ROWS))
    assert list((opened.memory / "undo").iterdir()) == []


def test_apply_asks_and_a_rejected_finding_stays_away(user, project):
    write(project, {"total.py": TOTAL})
    assert "--yes" in user.run("patterns", "apply", project, expect=2).stderr
    user.run("patterns", "apply", project, input="what\nn\ny\n")
    assert "sum(x for x in xs)" in (project / "total.py").read_text()
    assert confidence(user, project) == {"filter_map": 0.4, "sum": 0.6}
    write(project, {"app.py": "import os\n\n" + ROWS})
    assert user.json("patterns", "scan", project / "app.py")["findings"] == []
    user.run("patterns", "restore", project)
    (finding,) = user.json("patterns", "scan", project)["findings"]
    user.run("patterns", "reject", finding["id"], cwd=project)
    assert user.json("patterns", "apply", project, "--yes")["applied"] == []


def test_a_file_changed_since_the_scan_or_the_rewrite_is_refused(user, project):
    write(project, {"other.py": ROWS})
    user.run("patterns", "scan", project)
    write(project, {"app.py": ROWS + "# edited\n"})
    assert (
        "app.py as it is: it has changed since the scan"
        in user.run("patterns", "apply", project, "--yes", expect=1).stderr
    )
    assert [(project / name).read_text() for name in ("app.py", "other.py")] == [
        ROWS + "# edited\n",
        ROWS_REWRITTEN,
    ]
    write(project, {"other.py": "# mine now\n"})
    assert "its earlier text is in" in user.run("patterns", "undo", project, expect=1).stderr
    assert (project / "other.py").read_text() == "# mine now\n"


def test_a_file_saved_while_the_question_is_open_is_refused(user, project):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([SCRIPTS / "tidelamp", "patterns", "apply", project], **pipes) as asking:
        assert asking.stderr.read(6) == b"Apply?"
        write(project, {"app.py": "# saved meanwhile\n" + ROWS})
        asking.communicate(b"y\n")
    assert (asking.returncode, (project / "app.py").read_text()) == (1, "# saved meanwhile\n" + ROWS)


@posix_only
def test_modes_and_links_are_respected(user, project, tmp_path):
    write(tmp_path, {"outside/far.py": ROWS})
    write(project, {"locked.py": ROWS})
    (project / "link.py").symlink_to(tmp_path / "outside/far.py")
    (project / "folder").symlink_to(tmp_path / "outside")
    os.mkfifo(project / "pipe.py")
    (project / "app.py").chmod(0o751)
    (project / "locked.py").chmod(0o444)
    assert "read-only" in user.run("patterns", "apply", project, "--yes", expect=1).stderr
    assert [
        path.read_text() for path in (project / "app.py", project / "locked.py", project / "link.py")
    ] == [ROWS_REWRITTEN, ROWS, ROWS]
    assert stat.S_IMODE((project / "app.py").stat().st_mode) == 0o751
    kept = memory_folder(user.folders, project).rglob("*")
    assert {stat.S_IMODE(path.stat().st_mode) for path in kept} == {0o600, 0o700}
    user.run("patterns", "apply", project / "link.py", "--yes")  # named, so meant
    assert (project / "link.py").is_symlink() and (project / "link.py").read_text() == ROWS_REWRITTEN


def test_refactor_mutate_document_and_own_patterns(user, project):
    direct = ROWS.replace("load_rows", "direct").replace("sorted(rows)", "rows")
    write(project, {"app.py": ROWS + direct + "print(len(direct([])) == 0)\n"})
    assert [each["parents"] for each in user.json("patterns", "mutate", project)["kept"]] == [
        ["filter_map", "return_directly"]
    ]
    assert "1:q_mutate(filter_map+return_directly)" in user.json("patterns", "state", project)["log"]
    user.run("patterns", "refactor", project / "app.py", "load_rows", "--yes")
    user.run("patterns", "document", project / "app.py", "load_rows", "--yes")
    assert (
        (project / "app.py").read_text().startswith("# @p lines -> sorted(rows)\n" + ROWS_REWRITTEN + direct)
    )
    write(
        user.folders.config,
        {"patterns.toml": '[[pattern]]\nname = "empty"\nbefore = "len($X) == 0"\nafter = "not $X"'},
    )
    assert "empty" in user.run("patterns", "list", project).stdout
    user.run("patterns", "apply", project, "--only", "empty", input="y\n")
    assert (project / "app.py").read_text().endswith(direct + "print(not direct([]))\n")


def test_a_mistyped_only_writes_nothing(user, project):
    def refuse():
        done = user.run("patterns", "apply", project, "--only", "nope", expect=2)
        assert "nope is no rewrite's id" in done.stderr

    memory = memory_folder(user.folders, project)
    refuse()
    assert not memory.exists()

    (finding,) = user.json("patterns", "scan", project)["findings"]
    user.run("patterns", "reject", finding["id"], "--in", project)
    (project / "app.py").rename(project / "moved.py")
    before = contents(memory)
    refuse()
    assert contents(memory) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["scan", "nowhere"], "no file or folder 'nowhere'"),
        (["refactor", "app.py", "nope"], "no function nope"),
        (["reject", "0123"], "no finding 0123"),
        (["lint", "broken.py"], "cannot read broken.py"),
        (["abstract", "app.py", "2-5"], "the model step is off"),
    ],
)
def test_bad_input_takes_one_line(user, project, arguments, message):
    write(project, {"broken.py": "def (:\n"})
    (line,) = user.run("patterns", *arguments, cwd=project, expect=2).stderr.splitlines()
    assert message in line


def test_without_the_extra_the_line_that_installs_it_is_printed(project):
    hide = "import sys; sys.modules['ast_grep_py'] = None; "
    hide += "from tidelamp.tray_app.entry import main; sys.exit(main())"
    done = subprocess.run(
        [sys.executable, "-c", hide, "patterns", "scan", project], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr.count("\n")) == (1, 1) and 'pip install ".[patterns]"' in done.stderr
