import subprocess
import sys
import threading

from tidelamp.tray_app.service import first_icon


def test_it_has_the_stored_colour_and_the_level(sim, folders, monkeypatch):
    sim.read(80, 75, 70)
    sim.close()
    monkeypatch.setattr(first_icon, "read_battery", lambda: sim.battery)
    monkeypatch.setattr(first_icon, "_PATIENCE_SECONDS", 30)
    assert first_icon.first_icon(folders) == sim.view().icon


def test_a_hung_driver_and_a_ruined_store_give_a_hollow_lamp_and_are_left_alone(folders, monkeypatch):
    folders.data.mkdir(parents=True)
    folders.database.write_bytes(b"ruined" * 1000)
    monkeypatch.setattr(first_icon, "read_battery", (hung := threading.Event()).wait)
    assert first_icon.first_icon(folders)[:2] == (0, None)
    hung.set()
    assert list(folders.data.iterdir()) == [folders.database]


def test_the_engine_is_not_loaded_for_it():
    code = (
        "import sys, tidelamp.tray_app.service.app as app; app.make_tray(app._Relay()); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "tidelamp.icons.draw" in loaded
    assert [name for name in loaded if name.startswith(("tidelamp.core.beliefs", "psutil"))] == []
