import subprocess
import sys

from support.needs import linux_only, missing, need_programs

# In a network namespace of its own, the script may broadcast uevents, and nobody else hears them.
SCRIPT = r"""
import queue, socket
from tidelamp.core.features.battery.sources.read import watch_plug_events

calls = queue.SimpleQueue()
watch_plug_events(lambda: calls.put(None))
sender = socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, 15)

def send(subsystem):
    try:
        sender.sendto(b"change@/devices/x\0ACTION=change\0SUBSYSTEM=" + subsystem + b"\0", (0, 1))
    except OSError:
        pass  # the kernel, which also gets a copy, may object; the broadcast has gone out by then

for subsystem in (b"usb", b"power_supply_x", b"net", b"power_supply"):
    send(subsystem)
calls.get(timeout=20)
try:
    calls.get(timeout=0.3)
except queue.Empty:
    print("one call")
"""


@linux_only
def test_only_a_power_supplys_uevent_calls_back():
    need_programs("unshare")
    if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode:
        missing("network namespaces are not allowed here")
    done = subprocess.run(
        ["unshare", "-rn", sys.executable, "-c", SCRIPT], capture_output=True, text=True, timeout=60
    )
    assert done.stdout == "one call\n", done.stderr
