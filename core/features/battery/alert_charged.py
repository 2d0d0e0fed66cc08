"""The charge has reached the level that the user chose."""

from ...beliefs.notable import at_or_above
from ...engine.alerts import Alert, Condition
from ...store.settings import Setting
from .alerts import CHARGE, DRAINING, MARGIN_POINTS, ON_MAINS, battery_notice
from .state import charge

CHARGED = "charge at the chosen level"

PERCENT = Setting[float]("alerts.charged_percent", 80, range=(1, 100))
SWITCH = Setting(
    "alerts.charged",
    False,
    "The charge has reached charged_percent.",
    lambda settings: f"Charge reached {settings.get(PERCENT):g}%",
    "Alerts",
)

PARTS = (
    SWITCH,
    PERCENT,
    Condition(
        CHARGED,
        lambda s, before: at_or_above(charge(s), s.settings.get(PERCENT), MARGIN_POINTS, before),
        lambda s: f"The charge is at or above {s.settings.get(PERCENT):g}%.",
        ("charge",),
    ),
    Alert(
        "say_charged",
        "say that the charge reached your level",
        {CHARGED: "Y", ON_MAINS: "Y", DRAINING: "N"},
        battery_notice("Battery charged", "You can unplug."),
        switch=SWITCH,
        episode=CHARGE,
    ),
)
