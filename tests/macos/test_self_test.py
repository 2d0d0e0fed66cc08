import pytest


def test_it_passes_and_leaves_nothing(mac):
    report = mac.run("self-test").stdout
    assert "read back from AppKit" in report
    assert report.endswith("Passed.\n")
    assert list(mac.home.iterdir()) == []
    assert mac.calls("osascript") == []


@pytest.mark.slow
@pytest.mark.parametrize(("fault", "step"), [("loses_clicks", "Log pulse"), ("hides_icon", "Icon")])
def test_it_fails(mac, fault, step):
    mac.set(**{fault: True})
    report = mac.run("self-test", expect=1, timeout=120).stdout
    assert [line.split(":")[0] for line in report.splitlines() if "FAILED" in line] == [f"FAILED  {step}"]
