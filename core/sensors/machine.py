"""The sensors that look at the machine itself."""

from collections.abc import Callable

from ..beliefs.quantities import BATTERY_PERIOD_SECONDS
from ..engine.sampler import Sensor
from ..features.battery.read import read_battery
from ..features.battery.reading import BatteryReading
from ..features.battery.sensor import SENSOR, BatterySensor
from ..features.machine.heat import HeatSensor
from ..features.machine.lid import read_lid
from ..features.machine.light import read_light
from ..features.machine.presence import PresenceSensor
from ..features.machine.system import LoadSensor, read_memory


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
