"""Windows under KWin on Wayland, which shows them only to a script that it runs."""

import json
import os
import tempfile
from pathlib import Path

from ....errors import TidelampError
from ....system.dbus import Address, Body, DbusConnection, DbusError, Reply
from .windows import DesktopWindow

_SCRIPTING = Address("org.kde.KWin", "/Scripting", "org.kde.kwin.Scripting")


class KwinWindows:
    def __init__(self) -> None:
        self._bus = DbusConnection()

    def windows(self) -> list[DesktopWindow]:
        return self._run_script(None)

    def activate(self, window: DesktopWindow) -> None:
        self._run_script(window.handle)

    def close(self) -> None:
        self._bus.close()

    def _run_script(self, wanted: str | None) -> list[DesktopWindow]:
        bus, reports = self._bus, list[str]()

        def receive(_: str, body: Body) -> Reply:
            reports.append(body[0])
            return Reply()

        bus.objects["/windows"] = receive
        source = Path(__file__).with_name("kwin.js").read_text("utf-8")
        folder = os.environ.get("XDG_RUNTIME_DIR")
        with tempfile.NamedTemporaryFile("w", prefix="tidelamp-", suffix=".js", dir=folder) as script:
            script.write(f"{source}report(...{json.dumps([bus.unique_name, wanted])});\n")
            script.flush()
            name = Path(script.name).stem
            try:
                bus.call(_SCRIPTING, "loadScript", "ss", script.name, name)
                # A script's own path differs between versions, and two scripts can be given the same.
                bus.call(_SCRIPTING, "start")
                while not reports:
                    bus.serve()
            except DbusError as error:
                raise TidelampError(f"KWin did not run the script: {error}") from error
            finally:
                bus.send_call(_SCRIPTING, "unloadScript", "s", name)
        return [DesktopWindow(*row) for row in json.loads(reports[0])]
