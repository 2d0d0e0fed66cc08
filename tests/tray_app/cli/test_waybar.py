import re

import pytest
from PIL import ImageColor

from support.agents import payload
from support.desktop import private_desktop
from support.needs import ROOT, linux_only
from support.waiting import wait_for
from tidelamp.core.features.cycle.chain import icon_hex

pytestmark = [linux_only, pytest.mark.desktop]

ATTENTION = "#ffd54a"


def snippet(language):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs/status-bars.md").read_text("utf-8"), re.S)[1]


def test_the_manuals_snippet_works_in_a_real_waybar(user):
    config, style = user.home / "waybar.json", user.home / "waybar.css"
    config.write_text(f'{{"layer": "top", "modules-left": ["custom/tidelamp"], {snippet("json")}}}')
    style.write_text("* { font-size: 20px; } window { background: #202020; color: white; }" + snippet("css"))

    with private_desktop("sway", battery=True) as desktop:

        def pixels_of(colour):
            bars = desktop.screenshot().crop((0, 0, 1024, 100))
            return sum(count for count, each in bars.getcolors(1 << 17) if each == ImageColor.getrgb(colour))

        desktop.start("waybar", "-c", config, "-s", style)
        wait_for(lambda: pixels_of(icon_hex(0)) > 50, what="the dot in the cycle's colour")
        assert pixels_of(ATTENTION) == 0
        user.run("hook", input=payload("PermissionRequest", cwd="/R&D <b> {x} WITH A NAME"))
        # Markup that Pango refuses would leave the old, short text in place.
        wait_for(lambda: pixels_of(ATTENTION) > 11_000, what="the longer text on the attention colour")
        desktop.screenshot("waybar-module")
