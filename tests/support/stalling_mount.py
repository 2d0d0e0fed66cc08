"""A mock FUSE server for one empty folder, in a mount namespace of its own, that stalls on request."""

import errno
import os
import select
import struct
import subprocess
import sys
import threading

import pytest

_LOOKUP, _GETATTR, _STATFS, _INIT, _OPENDIR, _READDIR, _RELEASEDIR = 1, 3, 17, 26, 27, 28, 29
_UNANSWERED = (2, 36, 42)  # FORGET, INTERRUPT and BATCH_FORGET
_CACHE_SECONDS = 600  # so `stat` still answers during a stall, as it does on NFS
_ATTRIBUTES = struct.pack("<6Q10I", 1, 0, 0, 0, 0, 0, 0, 0, 0, 0o40755, 2, 0, 0, 0, 4096, 0)
_REPLIES = {
    _INIT: struct.pack("<4I2HI", 7, 22, 0, 0, 12, 9, 4096),
    _GETATTR: struct.pack("<Q2I", _CACHE_SECONDS, 0, 0) + _ATTRIBUTES,
    _STATFS: bytes(80),
    _OPENDIR: bytes(16),
    _READDIR: b"",
    _RELEASEDIR: b"",
}
_MOUNT = """import ctypes, sys
options = f"fd={sys.argv[2]},rootmode=40000,user_id=0,group_id=0".encode()
sys.exit(ctypes.CDLL(None).mount(b"mock", sys.argv[1].encode(), b"fuse", 0, options))"""


class Namespace:
    """Commands that start with `prefix` see its mounts."""

    def __init__(self):
        can_unshare = sys.platform == "linux" and os.geteuid() == 0 and os.access("/dev/fuse", os.W_OK)
        if not can_unshare or subprocess.run(["unshare", "-m", "true"]).returncode:
            pytest.skip("a mock FUSE mount needs Linux, root and /dev/fuse")
        holder = ["unshare", "-m", "sh", "-c", "echo; exec cat"]
        self._holder = subprocess.Popen(holder, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._holder.stdout.readline()
        self._mounts = []

    def prefix(self, cwd):
        return ["nsenter", f"--mount=/proc/{self._holder.pid}/ns/mnt", "env", "-C", str(cwd)]

    def mount(self, folder):
        self._mounts.append(mount := StallingMount(self.prefix("/"), folder))
        return mount

    def close(self):
        for mount in self._mounts:
            mount.close()
        self._holder.communicate()


class StallingMount:
    """While it stalls it takes requests and holds them, which leaves the caller past killing."""

    def __init__(self, prefix, folder):
        self._prefix, self._folder = prefix, folder
        self._device = os.open("/dev/fuse", os.O_RDWR | os.O_NONBLOCK)
        command = [*prefix, sys.executable, "-Sc", _MOUNT, folder, str(self._device)]
        subprocess.run(command, pass_fds=[self._device], check=True)
        self._stalls_on = lambda operation: False
        self._is_open = True
        self._server = threading.Thread(target=self._serve)
        self._server.start()

    def stall(self):
        self._stalls_on = lambda operation: operation != _INIT

    def stall_listings(self):
        self._stalls_on = lambda operation: operation == _READDIR

    def resume(self):
        self._stalls_on = lambda operation: False

    def detach(self):
        """As `umount -l` does: whoever is waiting goes on waiting."""
        subprocess.run([*self._prefix, "umount", "-lci", self._folder], check=True)

    def close(self):
        if self._is_open:
            self._is_open = False
            self._server.join()
            os.close(self._device)

    def _serve(self):
        held = []
        while self._is_open:
            if select.select([self._device], [], [], 0.02)[0]:
                try:
                    held.append(struct.unpack_from("<4xIQ", os.read(self._device, 1 << 17)))
                except BlockingIOError:
                    pass
                except OSError:  # it was unmounted
                    return
            for request in [each for each in held if not self._stalls_on(each[0])]:
                held.remove(request)
                self._answer(*request)

    def _answer(self, operation, number):
        if operation not in _UNANSWERED:
            body = _REPLIES.get(operation, b"")
            error = 0 if operation in _REPLIES else errno.ENOENT if operation == _LOOKUP else errno.ENOSYS
            os.write(self._device, struct.pack("<IiQ", 16 + len(body), -error, number) + body)
