"""One wild temperature is not believed, and one that lasts is."""

from support.supplies import write_supplies
from tidelamp.core.beliefs.moment import Moment
from tidelamp.core.features.machine.heat import HeatSensor


def test_a_leap_into_or_out_of_great_heat_must_last(tmp_path):
    sensor, believed = HeatSensor(tmp_path), []
    for number, celsius in enumerate((50, 70, 127, 70, 95, 95, 96, 2, 96)):
        write_supplies(tmp_path / "hwmon", {"hwmon0": {"name": "coretemp", "temp1_input": celsius * 1000}})
        believed += (event.value for event in sensor.read(Moment(0, 0, 0).after(4 * number)))
    assert believed == [50, 70, 70, 96, 96]
