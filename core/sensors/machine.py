"""The sensors that look at the machine itself."""

from collections.abc import Callable

from ..battery.read import read_battery
from ..battery.reading import BatteryReading
from ..nervous.quantities import BATTERY_PERIOD_SECONDS
from .battery import SENSOR, BatterySensor
from .heat import HeatSensor
from .lid import read_lid
from .light import read_light
from .presence import PresenceSensor
from .sampler import Sensor
from .system import LoadSensor, read_memory


def battery_sensor(read: Callable[[], BatteryReading] = read_battery) -> Sensor:
    return Sensor(SENSOR, BatterySensor(read).read, BATTERY_PERIOD_SECONDS)


def machine_sensors() -> list[Sensor]:
    return [
        battery_sensor(),
        Sensor("load", LoadSensor().read, slow_to_load=True),
        Sensor("memory", read_memory, slow_to_load=True),
        Sensor("heat", HeatSensor().read, slow_to_load=True),
        Sensor("lid", read_lid),
        Sensor("light", read_light),
        Sensor("idle time", PresenceSensor().read),
    ]
