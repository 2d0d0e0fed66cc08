import subprocess
import sys

from tidelamp.core.engine.icon_state import IconState
from tidelamp.icons.draw import draw_icon
from tidelamp.tray_app.hosts.linux.pixels import argb, rgba


def test_they_are_the_drawn_ones_in_either_order():
    state = IconState(3, 62, charging=True)
    icon = draw_icon(state, 22)
    assert rgba(state, 22) == icon.tobytes()
    assert [argb(state, 22)[band::4] for band in range(4)] == [
        icon.getchannel(band).tobytes() for band in "ARGB"
    ]


def test_an_icon_loads_neither_file_formats_nor_what_only_a_click_needs():
    code = """if True:
        import sys
        from tidelamp.tray_app.desktop import screen
        from tidelamp.tray_app.hosts.linux import pixels
        pixels.argb(pixels.IconState(3, 62), 22)
        print(*sys.modules)"""
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    unwanted = ("PIL.ImageFile", "subprocess", "dialog_programs", "clipboard", "opener")
    assert [name for name in loaded if name.endswith(unwanted)] == []
