from types import SimpleNamespace

from support.journals import NOW
from tidelamp.core.engine.feature import Tick
from tidelamp.core.features.checkout.feature import ActiveCheckout
from tidelamp.core.features.workspaces.watcher import WORKSPACES, look_at_workspaces


def test_git_is_not_asked_over_and_over_about_a_folder_that_has_just_gone(folders, workspace):
    listed, wakes, moment = look_at_workspaces(folders, NOW), [], SimpleNamespace(wall=NOW, steady=100)
    snapshot = SimpleNamespace(of=lambda _: listed, moment=moment)
    feature = ActiveCheckout(SimpleNamespace(folders=folders, is_tray=True, wake=wakes.append))
    [sensor] = feature.sensors()
    feature.update(Tick(snapshot, {WORKSPACES: [listed]}, files_changed=False))
    assert wakes == [[sensor.name]]
    workspace.path.rmdir()
    feature.update(Tick(snapshot, {sensor.name: list(sensor.read(moment))}, files_changed=False))
    assert (feature.state.path, len(wakes)) == (None, 1)
