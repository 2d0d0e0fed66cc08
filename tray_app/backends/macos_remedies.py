"""Why macOS may show no icon, and what to do. It tells no program whether one shows."""

import sys

_FIRST_WITH_SWITCH = 25  # the version of Darwin in macOS 26


def why_no_icon() -> str:
    remedy = "make room in the menu bar"
    if _has_menu_bar_switch():
        remedy = f"allow Tidelamp, Python or your terminal in System Settings > Menu Bar, or {remedy}"
    return f"{python_problem()}. Or else {remedy}" if python_problem() else remedy


def python_problem() -> str | None:
    """Homebrew's and python.org's are framework builds, whose items macOS 26 is reported not to draw."""
    if getattr(sys, "_framework", "") and not getattr(sys, "frozen", False) and _has_menu_bar_switch():
        return (
            "this Python (a framework build) is reported to draw no icon since macOS 26; "
            'in a clone of Tidelamp, run `uv tool install --force --managed-python ".[all]"`'
        )
    return None


def _has_menu_bar_switch() -> bool:
    from platform import release  # macOS gives older programs a false version of its own, but not of Darwin

    return int(release().partition(".")[0]) >= _FIRST_WITH_SWITCH
