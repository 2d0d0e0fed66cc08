import json
from xml.etree import ElementTree

import pytest

from tidelamp.core.engine.menu import Action, Item, separator
from tidelamp.tray_app.cli.status_formats import FORMATS

BATTERY = {"present": True, "percent": 62.4, "state": "discharging", "minutes_left": 185}
NO_BATTERY = {"present": False, "percent": None, "state": "unknown", "minutes_left": None}
DATA = {
    "battery": BATTERY,
    "clock": {"cycle": 23},
    "coherence": {"label": "COHERENT", "strength": 0.612},
    "agents": [],
    "summary": ["62%", "orbit"],
    "attention": False,
    "critical": False,
}
MENU = (
    Item("charge", "62%"),
    separator("line"),
    Item("pulse", "Log pulse", Action("pulse")),
    Item("recent", "Recent pulses", children=(Item("undo", "Undo last", Action("undo")),)),
    Item("beliefs", "Beliefs", children=(Item("charge", "Charge", children=(Item("age", "5 s old"),)),)),
    Item(
        "workspace",
        "Workspace",
        children=tuple(
            Item(name, name, Action("use"), checked=name == "orbit", radio=True) for name in ("orbit", "moon")
        ),
    ),
    Item("settings", "Settings", children=(Item("auto", "Auto", Action("look"), checked=True, radio=True),)),
)


def render(name, menu=MENU, **changes):
    return FORMATS[name].render(DATA | changes, menu)


def run(project="orbit", state="waiting", stuck=None):
    return {"title": "Claude Code", "project": project, "state": state, "stuck": stuck}


def test_text_is_the_rows_that_say_something():
    assert render("text") == "62%\n\nBeliefs\n  Charge\n    5 s old\n\nWorkspace\n  orbit (active)\n  moon"


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ({}, "62% 3:05 left · COHERENT 0.61"),
        ({"battery": BATTERY | {"state": "charging"}}, "62% charging · COHERENT 0.61"),
        ({"battery": BATTERY | {"minutes_left": None}, "coherence": None}, "62%"),
        ({"battery": BATTERY | {"percent": 5}, "critical": True}, "5% critical · COHERENT 0.61"),
        ({"battery": NO_BATTERY, "agents": [run(state="idle")]}, "COHERENT 0.61"),
        ({"battery": NO_BATTERY, "agents": [run()]}, "COHERENT 0.61 · Claude Code waiting in orbit"),
        ({"battery": NO_BATTERY, "agents": [run(), run()]}, "COHERENT 0.61 · 2 agents waiting"),
        ({"battery": NO_BATTERY, "agents": [run("", "working", "why")]}, "COHERENT 0.61 · Claude Code stuck"),
    ],
)
def test_the_line(changes, line):
    assert render("line", **changes) == line


def test_a_name_cannot_steer_a_prompt_or_a_terminal():
    assert render("line", agents=[run("$(a)`b`%F#[c]\x1b[2J\n\\e")]).endswith("in _(a)_b__F_[c] [2J _e")


def test_waybar_gets_markup_that_shows_the_names_as_they_are():
    name = "<b>R&D</b>"
    block = json.loads(render("waybar", agents=[run(name)], summary=[name, "62%"], attention=True))
    text, tooltip = (
        "".join(ElementTree.XML(f"<p>{block[key]}</p>").itertext()) for key in ("text", "tooltip")
    )
    assert text.endswith(name)
    assert tooltip == f"{name}\n62%"
    assert (block["class"], block["percentage"]) == (["discharging", "cycle-23", "attention"], 62)
    assert json.loads(render("waybar", battery=NO_BATTERY))["percentage"] == 61


def test_i3bar_gets_a_header_and_an_endless_array():
    shape = FORMATS["i3bar"]
    updates = [shape.update(DATA | {"critical": critical}, MENU) for critical in (False, True)]
    header, array = "\n".join([shape.opening, *updates]).split("\n", 1)
    assert json.loads(header) == {"version": 1}
    blocks = [block for [block] in json.loads(array.removesuffix(",") + "]")]
    assert [(block["urgent"], block["markup"]) for block in blocks] == [(False, "none"), (True, "none")]


def test_a_note_cannot_give_swiftbar_options_rows_or_submenus():
    note = "--x | bash=/bin/rm\n---\\n~~~"
    menu = (Item("recent", "Recent", children=(Item("1", note),)),)
    _, divider, parent, child = render("swiftbar", menu, agents=[run("a|b")]).split("\n")
    assert (divider, parent) == ("---", "Recent | emojize=false symbolize=false")
    assert child == "--‐-x ¦ bash=/bin/rm ---⧵n∼∼∼ | emojize=false symbolize=false"
