"""The .deb under the real dpkg, inside scratch-system.sh: `make test-deb`."""

import json
import os
import subprocess
from importlib.metadata import distributions
from pathlib import Path

import pytest
from PIL import Image

from support.desktop import private_desktop
from support.needs import missing
from support.tour import ASKING, PackageUser, built, check, extras_tour, full_tour
from support.waiting import wait_for
from tidelamp.core.version import VERSION
from tidelamp.icons.draw import draw_app_icon

pytestmark = pytest.mark.slow
LAUNCHER = "/usr/share/applications/tidelamp.desktop"
HOME = Path("/usr/lib/tidelamp")


@pytest.fixture(scope="module")
def deb():
    if "TIDELAMP_TEST_LAYER" not in os.environ:
        missing("this installs a system package; run `make test-deb`")
    return built(f"tidelamp_{VERSION.replace('.dev', '~~dev')}-*.deb", "deb")


@pytest.fixture
def customer(deb, home):
    if not HOME.exists():
        check("dpkg", "--install", deb)
    return PackageUser(home, "/usr/bin")


def test_every_command_works_and_none_writes_into_the_package(customer):
    full_tour(customer)
    extras_tour(customer)
    owned = set(check("dpkg", "--listfiles", "tidelamp").splitlines())
    assert set(map(str, HOME.rglob("*"))) <= owned
    assert check("dpkg", "--verify", "tidelamp") == ""


def test_it_is_byte_compiled_and_readable_by_all(customer):
    sources = list(HOME.rglob("*.py"))
    assert sources and all(any(file.parent.glob(f"__pycache__/{file.stem}.*.pyc")) for file in sources)
    assert [path for path in HOME.rglob("*") if path.stat().st_mode & 0o026 != 0o004] == []


def test_the_launcher_is_valid_and_its_icon_is_the_lamp(customer):
    assert check("desktop-file-validate", LAUNCHER) == ""
    for size in (16, 48, 256):
        with Image.open(f"/usr/share/icons/hicolor/{size}x{size}/apps/tidelamp.png") as icon:
            assert icon.tobytes() == draw_app_icon(size).tobytes()


def test_it_depends_on_its_python_and_credits_each_library(customer, deb):
    depends = check("dpkg-deb", "--field", deb, "Depends")
    assert depends.startswith(f"{(HOME / 'bin/python').resolve().name}, ") and "libc6 (>= " in depends
    bundled = list(distributions(path=list(map(str, HOME.glob("lib/*/site-packages")))))
    credits = Path("/usr/share/doc/tidelamp/copyright").read_text("utf-8")
    assert (
        bundled and [each.name for each in bundled if f"\n{each.name} {each.version}\n" not in credits] == []
    )
    assert "GNU LESSER GENERAL PUBLIC LICENSE" in credits and "Leon Sorokin" in credits


def test_the_launcher_starts_the_tray_and_a_click_logs_a_pulse(customer):
    with private_desktop("xfce", battery=True) as desktop:
        desktop.start("gio", "launch", LAUNCHER, env={"PATH": os.defpath})
        desktop.wait_for_icon()
        assert "80%" in desktop.tooltip()
        desktop.open_menu()
        desktop.screenshot("deb")
        desktop.close_menu()
        desktop.click_row("Log pulse")
        wait_for(lambda: customer.json("log"), what="the pulse")
        customer.run("quit")


def test_an_upgrade_keeps_hooks_and_login_and_removal_leaves_only_the_journal(customer, deb):
    customer.run("pulse", "still here")
    customer.run("autostart", "on")
    customer.run("connect", "claude-code")
    hooks = json.loads((customer.home / ".claude/settings.json").read_text())["hooks"]
    hook = hooks["PermissionRequest"][0]["hooks"][0]["command"]

    check("dpkg", "--install", deb)
    assert "Exec=/usr/bin/tidelamp\n" in (customer.home / ".config/autostart/tidelamp.desktop").read_text()
    check("sh", "-c", hook, input=json.dumps(ASKING))
    assert [run["state"] for run in customer.json("status")["agents"]] == ["waiting"]

    removal = subprocess.run(["dpkg", "--remove", "tidelamp"], capture_output=True, text=True, check=True)
    assert removal.stderr == ""
    assert check("find", "/usr", "-iname", "*tidelamp*", "-o", "-name", "field-strength") == ""
    assert check("sh", "-c", hook, input="{}") == ""
    assert any(b"still here" in file.read_bytes() for file in customer.folders.data.rglob("*.md"))
