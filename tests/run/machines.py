"""The levels of isolation, and machines that lack some. The kernel is made to refuse for real."""

import ctypes
import functools
import os
import struct
import subprocess
import sys
from typing import NamedTuple

import pytest

_CREATE_RULESET = 444
# Without privileges, and with any other user's files out of its namespace's reach.
AS_USER = ("unshare", "--map-user=1000", "--map-group=1000")
_LIMITED = 'echo 1 > /proc/sys/user/max_user_namespaces && exec "$@"'
NO_NAMESPACES = ("unshare", "--map-root-user", "sh", "-c", _LIMITED, "sh", *AS_USER)
NO_LANDLOCK = (sys.executable, "-B", __file__)


@functools.cache
def _works(*command):
    return subprocess.run(command, capture_output=True, check=False).returncode == 0


def _has_landlock():
    return ctypes.CDLL(None).syscall(_CREATE_RULESET, None, 0, 1) >= 2


class Machine(NamedTuple):
    level: str  # that numlift will use
    forced: bool = True
    under: tuple[str, ...] = ()

    @property
    def options(self):
        return ("--isolation", self.level) if self.forced else ()

    def require(self):
        mounts = "unshare", "--map-root-user", "--mount", "true"
        if (self.level == "overlay" or self.under) and not _works(*mounts):
            pytest.skip("this machine has no user namespaces")
        if self.level == "landlock" and not _has_landlock():
            pytest.skip("this machine has no Landlock")


def with_disk(options, folder, then="true"):
    """A command under which the folder is a file system of its own."""
    script = f'mount -t tmpfs -o {options} tmpfs "$0" && {then} && exec "$@"'
    return "unshare", "--map-root-user", "--mount", "sh", "-c", script, str(folder)


LEVELS = {
    "overlay": Machine("overlay", under=AS_USER),
    "landlock": Machine("landlock"),
    "copy": Machine("copy"),
}


def _refuse_landlock():
    """A seccomp filter, which makes the call fail as it does on an old kernel."""
    load_number, jump_if_equal, answer = 0x20, 0x15, 0x06
    steps = [
        (load_number, 0, 0, 0),
        (jump_if_equal, 0, 1, _CREATE_RULESET),
        (answer, 0, 0, 0x50000 | 38),  # ENOSYS
        (answer, 0, 0, 0x7FFF0000),  # allow
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    prctl = ctypes.CDLL(None).prctl
    assert prctl(38, *map(ctypes.c_long, (1, 0, 0, 0))) == 0  # no new privileges
    assert prctl(22, ctypes.c_long(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0


if __name__ == "__main__":
    _refuse_landlock()
    os.execvp(sys.argv[1], sys.argv[1:])
