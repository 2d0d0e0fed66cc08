import json
import math
import sys

import pytest
from PIL import Image

from support.colour_maths import contrast, oklab, oklch
from tidelamp.core.features.cycle.chain import TABLE_FILE, cycle_hex, icon_hex
from tidelamp.core.features.felt.atmospheres import ATMOSPHERES
from tidelamp.icons.inks import OUTLINE, RIMS, from_hex
from tidelamp.tray_app.cli.main import run_command

PUBLISHED = """
    #232100 #FFC196 #B797F5 #00D3FE #F3B4DD #E4D8CA #E6A0FF #A1AB2D #430D00 #263330 #ACA7A1 #004D62
    #021300 #4E3C3C #FFD9A8 #3A3D3E #918C8E #AF6535 #68A617 #750000 #00C1FF #ED0070 #B84705 #00C175
    #DDFBE3 #003B38 #42717C #DD407D #8C96CD #CFB45C #7A39B3 #636248 #AB83E5 #FEE5FF #002D79 #65947D
"""
BREAKS = [(33, 34, 92.47), (0, 1, 88.41), (14, 15, 83.83), (19, 20, 79.66)]
VERTICES = [(34, 156.19), (14, 153.03), (24, 151.91), (19, 147.06), (33, 142.47), (1, 131.00)]
RAW = [from_hex(cycle_hex(cycle)) for cycle in range(36)]
WORN = [from_hex(icon_hex(cycle)) for cycle in range(36)]


@pytest.mark.skipif(sys.version_info >= (3, 15), reason="colour-science does not install on this Python")
def test_the_shipped_table_is_what_colour_science_computes():
    from tidelamp.icons.palette import table_text

    assert TABLE_FILE.read_text("utf-8") == table_text(), "run `make palette`"


@pytest.mark.parametrize("command", ["palette", "palette --json"])
def test_the_command_prints_the_same_without_colour_science(command, capsys, monkeypatch):
    run_command(command.split())
    computed = capsys.readouterr().out
    monkeypatch.setitem(sys.modules, "colour", None)
    monkeypatch.setitem(sys.modules, "tidelamp.icons.palette", None)
    run_command(command.split())
    assert capsys.readouterr().out == computed != ""


def test_the_table_has_the_published_colours():
    assert [cycle_hex(cycle) for cycle in range(36)] == PUBLISHED.split()


def test_the_command_gives_every_worked_value_and_no_warning(user):
    done = user.run("palette", "--json")
    palette = json.loads(done.stdout)
    assert done.stderr == ""
    assert [(row["cycle"], row["hex"]) for row in palette["colours"]] == list(enumerate(PUBLISHED.split()))
    assert sum(not row["in_gamut"] for row in palette["colours"]) == 15
    assert palette["colours"][23]["lch"] == [66.3682, 87.3852, 164.9693]
    assert [(row["from"], row["to"], row["distance"]) for row in palette["breaks"]] == BREAKS
    assert [(row["cycle"], row["score"]) for row in palette["vertices"]] == VERTICES
    for row, rgb in zip(palette["colours"], RAW, strict=True):
        lightness, chroma, hue = row["oklch"]
        turn = math.radians(hue)
        assert math.dist((lightness, chroma * math.cos(turn), chroma * math.sin(turn)), oklab(rgb)) < 0.001


def test_the_command_prints_a_plain_table_into_a_pipe(user):
    text = user.run("palette").stdout
    assert all(colour in text for colour in PUBLISHED.split())
    assert "33→34 92.47" in text
    assert "\x1b" not in text


def test_the_sheet_shows_every_colour(user):
    user.run("palette", "--png", "sheet.png")
    with Image.open(user.home / "sheet.png") as sheet:
        assert {*RAW, *WORN} <= {rgb for _, rgb in sheet.getcolors(1 << 20)}


@pytest.mark.parametrize("cycle", range(36))
def test_a_colour_moves_only_as_far_as_it_must(cycle):
    raw, worn = RAW[cycle], WORN[cycle]
    nearest = min(math.dist(oklab(worn), oklab(WORN[(cycle + step) % 36])) for step in (-1, 1))
    assert contrast(worn, OUTLINE) >= 3
    assert nearest >= 0.059
    if contrast(raw, OUTLINE) >= 3:
        assert worn == raw
    else:
        assert contrast(worn, OUTLINE) < 3.06 or nearest < 0.064


@pytest.mark.parametrize("cycle", range(36))
def test_a_lifted_colour_keeps_its_hue_and_chroma(cycle):
    (_, raw_chroma, raw_hue), (_, chroma, hue) = oklch(RAW[cycle]), oklch(WORN[cycle])
    assert chroma == pytest.approx(raw_chroma, abs=0.003)
    # Measured along the arc, because in a near-grey one 8-bit step turns the hue by degrees.
    assert abs(math.radians(hue - raw_hue)) * chroma < 0.002


def test_every_atmosphere_has_a_rim_of_its_own_that_stands_out():
    assert RIMS.keys() == ATMOSPHERES.keys()
    assert len(set(RIMS.values())) == len(RIMS)
    assert all(contrast(rim, OUTLINE) >= 3 for rim in RIMS.values())
