"""What can be checked of Tidelamp.app away from a Mac."""

import plistlib
from importlib import import_module

import pytest
from PIL import Image

from support.needs import ROOT
from support.tour import PackageUser, built, extras_tour, full_tour
from tidelamp.icons.draw import draw_app_icon


@pytest.fixture
def systems(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "packaging")
    monkeypatch.syspath_prepend(ROOT / "packaging/frozen")
    return import_module("systems")


def test_the_bundle_is_a_menu_bar_app_with_the_lamp_as_its_icon(systems, tmp_path):
    bundle = systems.macos_bundle(tmp_path)
    info = plistlib.loads(plistlib.dumps(bundle["info_plist"]))
    assert info["LSUIElement"] is True and bundle["bundle_identifier"] == "app.tidelamp.Tidelamp"
    with Image.open(bundle["icon"], formats=["ICNS"]) as icon:
        assert icon.convert("RGBA").tobytes() == draw_app_icon(1024).tobytes()

    programs = systems.programs("darwin", tmp_path)
    assert programs[0]["name"] == info["CFBundleExecutable"]
    # PyInstaller marks a bundle with a console program LSBackgroundOnly, and that can show no menu.
    assert not any(program["console"] for program in programs)


@pytest.mark.slow
def test_the_same_recipe_frozen_on_linux_runs_every_command(home):
    built("tidelamp-{version}-linux-*.zip", "frozen")
    user = PackageUser(home, ROOT / "dist/linux/Tidelamp")
    full_tour(user)
    extras_tour(user)
