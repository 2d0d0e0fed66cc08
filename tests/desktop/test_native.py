"""The dialog scripts, and the parts that only Windows can run. Under Wine they need a display."""

import ctypes

from support.desktop_lamp import Lamp
from support.needs import windows_only
from tidelamp.tray_app.desktop import dialog_programs
from tidelamp.tray_app.desktop.screen import copy_text

WM_QUERYENDSESSION, WM_ENDSESSION = 0x11, 0x16


def test_scripts_never_hold_the_users_text():
    dialog = dialog_programs.Dialog("text", '-e "x', "'; Remove-Item $HOME", "OK", "Cancel")
    on_mac, on_windows = dialog_programs.osascript(dialog), dialog_programs.powershell(dialog)
    assert on_mac.command[3:] == list(dialog)
    assert on_windows.env["TIDELAMP_TEXT"] == dialog.text
    assert not any("Remove-Item" in script for script in (on_mac.command[2], *on_windows.command))
    assert '"' not in on_windows.command[-1]  # PowerShell would drop it from its command line


def icon_windows():
    user32, window, name = ctypes.WinDLL("user32"), 0, ctypes.create_unicode_buffer(100)
    while window := user32.FindWindowExW(None, window, None, None):
        user32.GetClassNameW(window, name, len(name))
        if name.value.startswith("tidelamp"):
            yield window


@windows_only
def test_the_tray_takes_long_text_and_lets_windows_log_out():
    others = set(icon_windows())
    with Lamp() as lamp:
        lamp.wait_until("attached")
        lamp.show(tooltip="😀" * 300)
        assert lamp.tell("notify", title="T" * 100, body="😀" * 300) == []
        windows, send = set(icon_windows()) - others, ctypes.WinDLL("user32").SendMessageW
        assert {send(window, WM_QUERYENDSESSION, 0, 0) for window in windows} == {1}
        for window in windows:
            send(window, WM_ENDSESSION, 1, 0)
        assert lamp.process.wait(20) == 0
    assert lamp.events("logging out") == [["logging out"]]


@windows_only
def test_copied_text_has_windows_line_ends_and_no_byte_order_mark():
    copy_text("é 😀\nsecond")
    user32, kernel32 = ctypes.WinDLL("user32"), ctypes.WinDLL("kernel32")
    user32.GetClipboardData.restype, kernel32.GlobalLock.restype = ctypes.c_void_p, ctypes.c_wchar_p
    assert user32.OpenClipboard(None)
    try:
        assert kernel32.GlobalLock(ctypes.c_void_p(user32.GetClipboardData(13))) == "é 😀\r\nsecond"
    finally:
        user32.CloseClipboard()
