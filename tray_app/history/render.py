"""Puts the data, the scripts, the charting library and the icon into one HTML file."""

import base64
import hashlib
import io
import json
from pathlib import Path

import jinja2
from markupsafe import Markup

from ...icons.draw import draw_app_icon
from ...icons.inks import RIMS, to_hex
from .packing import Json

_HERE = Path(__file__).parent
_SCRIPTS = (
    "series",
    "words",
    "chart",
    "battery",
    "coherence",
    "work",
    "agents",
    "projects",
    "search",
    "entries",
    "address",
    "main",
)


def render_page(data: Json, atmosphere: str, problems: list[str]) -> bytes:
    tint = f":root {{ --tint: {to_hex(RIMS[atmosphere])}; }}"
    style = _read("vendor/uPlot.min.css", "page/page.css") + tint
    library = f"/*\n{_read('vendor/uPlot-LICENSE.txt')}*/\n{_read('vendor/uPlot.iife.min.js')}"
    script = _read(*(f"page/{name}.js" for name in _SCRIPTS))
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters["digest"] = _digest
    page = environment.from_string(_read("page/page.html")).render(
        style=Markup(style),
        library=Markup(library),
        script=Markup(script),
        data=_as_script_text(data),
        icon=_icon_address(),
        problems=problems,
    )
    return page.encode(errors="replace")  # a folder's name need not be valid Unicode


def _read(*names: str) -> str:
    return "\n".join((_HERE / name).read_text("utf-8") for name in names)


def _as_script_text(data: Json) -> Markup:
    """Only `<` can end a script element. Jinja's `tojson` also spells out every quote and accent."""
    return Markup(json.dumps(data, separators=(",", ":"), ensure_ascii=False).replace("<", "\\u003c"))


def _digest(text: str) -> str:
    """How a content security policy names the one script or style that may run."""
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _icon_address() -> str:
    png = io.BytesIO()
    draw_app_icon(96).save(png, "PNG")
    return "data:image/png;base64," + base64.b64encode(png.getvalue()).decode()
