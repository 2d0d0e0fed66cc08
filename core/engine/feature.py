"""What a feature is: its parts, its state, and how that is shown. It overrides only what it has."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any, ClassVar, NamedTuple, TypeVar

from ..beliefs.bus import Bus
from ..beliefs.event import Event
from ..beliefs.moment import Moment
from ..beliefs.notable import NotableEvent
from ..beliefs.quantity import Quantity
from ..store.database import Store
from ..store.settings import Constraint, Setting
from ..system.folders import Folders
from .alerts import Alert, Condition, Details, Hold, Quiet
from .checks import Check
from .clicks import Handler
from .icon_state import IconState
from .menu import MenuRow
from .report import Json
from .sampler import Sensor
from .snapshot import Snapshot
from .storage import Storage

Part = Setting[object] | Constraint | Quantity | Sensor | Condition | Alert | Hold | Quiet | Handler
P = TypeVar("P")


class Context(NamedTuple):
    """What the engine lends a feature."""

    folders: Folders
    storage: Storage
    latest: Callable[[], Snapshot]  # for sensors, which run before the tick's own is made
    bus: Bus
    notice: Callable[[NotableEvent], None]
    is_tray: bool  # a command's engine only reads, and neither acts nor saves
    wake: Callable[[Collection[str]], None]  # asks for a tick that reads those sensors, from any thread


class Tick(NamedTuple):
    snapshot: Snapshot  # with the new state of the features listed earlier, and the old of the others
    events: Mapping[str, Sequence[Event]]  # by topic: this tick's so far, oldest first
    files_changed: bool  # a command, a hook or a click has just been at work


class Feature:
    parts: ClassVar[Sequence[Part]] = ()
    only_for_submenus: ClassVar[bool] = False  # a command that shows none leaves it out
    brief_gives_way: ClassVar[bool] = False  # a crowded status bar leaves its `brief` out
    state: object = None  # immutable, and of a class of its own: `snapshot.of(ThatClass)` finds it
    warnings: Sequence[str] = ()

    def __init__(self, context: Context) -> None:
        self.context = context

    # The tick. These run on the worker's thread, and must not block.

    def start(self) -> None:
        """Once, when the tray's icon is up. What must still work after an upgrade is imported here."""

    def sensors(self) -> Iterable[Sensor]:
        return parts_of([type(self)], Sensor)

    def update(self, tick: Tick) -> None:
        """Set `state` and `warnings`."""

    def seconds_until_due(self, now: Moment) -> float | None:
        """For a tick sooner than the regular one."""

    def shown(self, alert: Alert, details: Details) -> None:
        """Hear that the desktop took a notification, which may be another feature's."""

    def menu_opened(self) -> None:
        """For what is measured only when somebody looks. A submenu counts too; not every backend can tell."""

    def choices(self) -> Mapping[str, Callable[[str, Moment], None]]:
        """Clicks that change `state` at once, by their action's name. Any other needs a `Handler`."""
        return {}

    # The store.

    def save(self, store: Store) -> Json:
        """What must outlast a restart: write it, or return it under keys of its own."""
        return {}

    def restore(self, store: Store, saved: Any) -> None:
        """`saved` is what all features returned. If its part is damaged, it starts afresh."""

    def load(self, store: Store, now: float) -> None:
        """After `restore`, and again when another process has written to the store or the clock is set."""

    # The view. These may run on any thread, so they read only their arguments.

    def icon(self, snapshot: Snapshot, icon: IconState) -> IconState:
        return icon

    def rows(self, snapshot: Snapshot) -> Iterable[MenuRow]:
        return ()

    def brief(self, snapshot: Snapshot) -> str | None:
        """Its few words in a status bar."""

    def json(self, snapshot: Snapshot) -> Json:
        """Its keys of `status --json`."""
        return {}

    def checks(self, status: Json) -> Iterable[Check]:
        """Its lines of `doctor`, which runs apart from the tray and gives it `status --json`."""
        return ()


def parts_in(package: str | None, *modules: str) -> list[Part]:
    """The `PARTS` of those modules of a feature's folder."""
    return [part for module in modules for part in import_module(f".{module}", package).PARTS]


def parts_of(features: Iterable[type[Feature]], kind: type[P]) -> list[P]:
    return [part for feature in features for part in feature.parts if isinstance(part, kind)]
