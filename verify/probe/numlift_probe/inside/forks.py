"""Copies of this process, in which something can be tried that the program must not notice."""

import builtins
import contextlib
import ctypes
import fcntl
import io
import mmap
import os
import re
import resource
import select
import shutil
import signal
import stat
import sys
import time
import warnings
from collections.abc import Iterable
from typing import Any, NoReturn

from numlift_probe.inside.patching import replace_builtin
from numlift_probe.inside.run import Run

# Their threads, devices and peers are not copied along.
_UNCOPIED = ("legate.core", "cupy", "mpi4py.MPI", "numba.cuda.cudadrv.driver")
# Audit events for what would reach beyond the copy.
_BARRED = re.compile(
    r"os\.(remove|rename|rmdir|(sym)?link|truncate|mkdir|chmod|kill.*|fork.*|exec|.*spawn|system)"
    r"|subprocess\.Popen|shutil\.rmtree|socket\.(connect|bind|sendto)|sqlite3\.connect"
)
_WRITING = os.O_WRONLY | os.O_RDWR
_COPIED_BYTES = 64 << 20
_MAP_FIXED = 0x10
_PROCESS_CLOCK = 2  # as in clock_getcpuclockid(), which Python lacks
_IDLE_MILLISECONDS = 500

_now = time.monotonic


def may_fork(run: Run) -> bool:
    return run.rank is None and not any(name in sys.modules for name in _UNCOPIED)


class Copy:
    """As the process that made it sees it."""

    def __init__(self, pid: int, answers: int, folder: str) -> None:
        self._pid = pid
        self._answers = answers
        self._folder = folder

    def is_done_within(self, seconds: float) -> bool:
        """Of processor time. False as soon as it is idle: a copy has none of the program's other
        threads, and would wait for ever for their locks."""
        clock, used, poll = ~self._pid << 3 | _PROCESS_CLOCK, -1.0, select.poll()
        poll.register(self._answers)
        while not poll.poll(_IDLE_MILLISECONDS):
            before, used = used, 0.0
            with contextlib.suppress(OSError):
                used = time.clock_gettime(clock)
            if used > seconds or used - before < 1e-3:
                return False
        return True

    def answer(self, seconds: float) -> bytes | None:
        """Ends it. None if it was still running after that long; empty if it gave no answer."""
        deadline, parts, poll = _now() + seconds, [], select.poll()
        poll.register(self._answers)
        while ready := poll.poll(max(deadline - _now(), 0) * 1000):
            parts.append(os.read(self._answers, 1 << 16))
            if not parts[-1]:
                break
        os.close(self._answers)
        # The program may collect its children by itself.
        with contextlib.suppress(OSError):
            if not ready:
                os.kill(self._pid, signal.SIGKILL)
            os.waitpid(self._pid, 0)
        shutil.rmtree(self._folder, ignore_errors=True)
        return b"".join(parts) if ready else None


class Inside:
    """As the copy sees itself. What it prints and writes goes to a folder of its own, and it ends
    with no answer rather than delete a file, start a process or the like."""

    def __init__(self, folder: str, answers: int, kept: Iterable[int]) -> None:
        self.files: dict[str, str] = {}  # that it may have written: where each is, by its path
        self.stdout = f"{folder}/open-1"
        self._folder = folder
        self._answers = answers
        os.mkdir(folder)
        for descriptor in {*map(int, os.listdir("/proc/self/fd"))} - {answers, *kept}:
            with contextlib.suppress(OSError):
                self._detach(descriptor)
        _unshare_memory()
        sys.dont_write_bytecode = True
        replace_builtin(os, "mkdir", lambda *_, **__: None)
        replace_builtin(io, "open", self._open)
        builtins.open = io.open
        sys.addaudithook(self._audit)

    def end(self, answer: bytes = b"") -> NoReturn:
        with contextlib.suppress(OSError):
            while answer:
                answer = answer[os.write(self._answers, answer) :]
        os._exit(0)

    def _detach(self, descriptor: int) -> None:
        """Even a file that is only read shares its position with the program."""
        status, path = os.fstat(descriptor), f"/proc/self/fd/{descriptor}"
        if stat.S_ISDIR(status.st_mode):
            return
        if not stat.S_ISREG(status.st_mode):
            own = os.open(os.devnull, os.O_RDWR)
        else:
            flags = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (_WRITING | os.O_APPEND)
            if flags & _WRITING:
                name, private = os.readlink(path), f"{self._folder}/open-{descriptor}"
                path = _copied(path, private)
                if descriptor > 2 and status.st_nlink:
                    self.files[name] = path
            own = os.open(path, flags)
            os.lseek(own, os.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
        os.dup2(own, descriptor)
        os.close(own)

    def _open(self, original: Any, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if isinstance(file, str | bytes | os.PathLike):
            path = os.path.abspath(os.fsdecode(file))
            is_new = path not in self.files and not path.startswith((self._folder, "/dev/"))
            if is_new and set(mode) & set("wxa+"):
                private = f"{self._folder}/file-{len(self.files)}"
                keeps = set(mode) & set("ar") and os.path.exists(path)
                self.files[path] = _copied(path, private) if keeps else private
            file = self.files.get(path, file)
        return original(file, mode, *args, **kwargs)

    def _audit(self, event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and details[2] & _WRITING and not isinstance(details[0], int):
            if not os.fsdecode(details[0]).startswith((self._folder, os.devnull)):
                self.end()
        elif _BARRED.fullmatch(event):
            self.end()


def _copied(path: str, private: str) -> str:
    """Of a large file, only the size is kept."""
    with io.FileIO(path) as source, io.FileIO(private, "w") as target:
        size = os.fstat(source.fileno()).st_size
        if size <= _COPIED_BYTES:
            shutil.copyfileobj(source, target)
        else:
            target.truncate(size)
    return private


def _unshare_memory() -> None:
    """Mapped files, pools' shared arrays and their locks. A write to a large one ends the copy."""
    with open("/proc/self/maps", "rb") as maps:
        spans = re.findall(rb"^(\w+)-(\w+) rw.s ", maps.read(), re.MULTILINE)
    for first, last in spans:
        start, size = int(first, 16), int(last, 16) - int(first, 16)
        libc, span = ctypes.CDLL(None), (ctypes.c_void_p(start), ctypes.c_size_t(size))
        if size > _COPIED_BYTES:
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            libc.mprotect(*span, mmap.PROT_READ)
            continue
        content = ctypes.string_at(start, size)
        flags = mmap.MAP_PRIVATE | mmap.MAP_ANONYMOUS | _MAP_FIXED
        libc.mmap.restype = ctypes.c_void_p
        if libc.mmap(*span, mmap.PROT_READ | mmap.PROT_WRITE, flags, -1, ctypes.c_long(0)) != start:
            raise OSError("shared memory could not be made private")
        ctypes.memmove(start, content, size)


def fork(run: Run, kept: Iterable[int] = ()) -> Copy | Inside:
    """Returns twice. The copy goes on as the same process of the run, with the same random numbers
    ahead of it, but reports and saves nothing. Of pipes and sockets it has only the `kept`."""
    reading, writing = os.pipe()
    before = dict(vars(run))
    random = sys.modules.get("random")
    state = random and random.getstate()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about threads: a copy that hangs is ended
        pid = os.fork()
    vars(run).update(before)
    folder = f"{run.folder}/copy-{pid or os.getpid()}"
    if pid:
        os.close(writing)
        return Copy(pid, reading, folder)
    try:
        run.is_copy = True
        if random:
            random.setstate(state)
        return Inside(folder, writing, kept)
    except BaseException:
        os._exit(0)
