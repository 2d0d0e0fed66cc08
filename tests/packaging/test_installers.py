"""The pipx and uv lines of docs/install.md, with real dependencies: `make test-install`."""

import os
import shlex

import pytest

from support.needs import ROOT, need_programs, posix_only
from support.tour import PackageUser, check, commit_all, copy_source, extras_tour, full_tour, short_tour
from support.user import SCRIPTS

pytestmark = [pytest.mark.slow, posix_only]
MANUAL = ROOT / "docs/install.md"
UNINSTALL = {"pipx": "pipx uninstall tidelamp", "uv": "uv tool uninstall tidelamp"}


@pytest.fixture
def clone(tmp_path):
    need_programs("git")
    return copy_source(tmp_path / "my clone")


@pytest.fixture
def follow(clone, home):
    """Runs a line that the manual gives, in the clone."""
    url = commit_all(clone)
    caches = {"PIP_CACHE_DIR": ROOT / ".cache/pip", "UV_CACHE_DIR": ROOT / ".cache/uv"}
    ours = {name: value for name, value in os.environ.items() if not name.startswith(("PIPX_", "UV_TOOL_"))}

    def run(line):
        assert line in MANUAL.read_text("utf-8")
        tool, *words = shlex.split(line.replace("git+URL", url))
        check(SCRIPTS / tool, *words, cwd=clone, env=ours | caches)
        return PackageUser(home, home / ".local/bin")

    return run


@pytest.mark.parametrize(
    "line", ['pipx install ".[all]"', 'uv tool install "tidelamp[all] @ git+URL"'], ids=["pipx", "uv"]
)
def test_with_all_extras_every_command_works(follow, line):
    user = follow(line)
    full_tour(user)
    extras_tour(user)


@pytest.mark.parametrize("line", ['pipx install "git+URL"', "uv tool install ."], ids=["pipx", "uv"])
def test_without_extras_it_runs_and_says_how_to_add_one_and_uninstalls(follow, line):
    user = follow(line)
    short_tour(user)
    for extra, command in {
        "patterns": "patterns scan project",
        "mcp": "mcp",
        "duckdb": "export --format duckdb --out all.duckdb",
    }.items():
        assert f"[{extra}]" in user.run(*command.split(), expect=1).stderr
    follow(UNINSTALL[line.split()[0]])
    assert not list(user.scripts.iterdir())
    assert any(b"at the harbour" in file.read_bytes() for file in user.folders.data.rglob("*.md"))


@pytest.mark.parametrize(
    ("install", "upgrade"),
    [
        ('pipx install ".[all]"', 'pipx install --force ".[all]"'),
        ('uv tool install ".[all]"', 'uv tool install --reinstall ".[all]"'),
    ],
    ids=["pipx", "uv"],
)
def test_an_upgrade_brings_new_code_of_the_same_version_and_keeps_the_login_item(
    follow, clone, install, upgrade
):
    user = follow(install)
    user.run("autostart", "on")
    before = user.run("autostart", "status").stdout
    table = clone / "tray_app/cli/main.py"
    table.write_text(table.read_text("utf-8").replace("prog=", 'usage="the newer one", prog='), "utf-8")
    follow(upgrade)
    assert "the newer one" in user.run("--help").stdout
    assert user.run("autostart", "status").stdout == before
