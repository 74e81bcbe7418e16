"""Keeps Python-level writes away from the user's files, by copy on write.

The scratch view mirrors the whole file system with links. A write to any real path goes to the same
path in the view, once the links on the way there have been made into folders and files. Reads
follow. A write that gets past the replaced functions is refused by an audit hook.
"""

import builtins
import contextlib
import errno
import io
import os
import posix
import stat
import sys
from collections.abc import Callable
from typing import Any

from numlift_probe.inside.patching import replace_builtin, replace_function, when_imported
from numlift_probe.inside.run import Run, is_under

_WRITE_FLAGS = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_OWN_OUTPUT = ("/dev/stdout", "/dev/stderr", "/dev/fd/1", "/dev/fd/2")
_CACHE_VARIABLES = ("XDG_CACHE_HOME", "MPLCONFIGDIR", "CUPY_CACHE_DIR")
_open = io.open

Redirect = Callable[[str], str]


def _mode_of(path: str) -> int:
    try:
        return posix.stat(path).st_mode
    except (OSError, ValueError):
        return 0


def _shared_folders() -> list[str]:
    """Devices, and caches that would be slow to rebuild for every run."""
    caches = ["~/.cache", "~/.config/matplotlib", "~/.cupy", "~/.nv"]
    caches += filter(None, map(os.environ.get, _CACHE_VARIABLES))
    return ["/dev", "/proc", "/sys", *(os.path.realpath(os.path.expanduser(c)) for c in caches)]


def _unshare_folder(link: str) -> None:
    target = os.path.realpath(link)
    names = posix.listdir(target)
    # Another process of the run may be doing the same.
    with contextlib.suppress(FileExistsError, IsADirectoryError, FileNotFoundError):
        posix.unlink(link)
        posix.mkdir(link)
        for name in names:
            posix.symlink(os.path.join(target, name), os.path.join(link, name))


def _unshare_file(link: str, keep_content: bool) -> None:
    with _open(link, "rb") as source:
        posix.unlink(link)
        with _open(link, "wb") as copy:
            while keep_content and (chunk := source.read(1 << 20)):
                copy.write(chunk)


class Guard:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._shared = _shared_folders()

    def _is_free(self, real: str) -> bool:
        if is_under(real, self._run.scratch) or "/__pycache__" in real:
            return True
        mode = _mode_of(real)
        if mode and not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
            return True
        return not self._run.copy_of(real) and any(is_under(real, f) for f in self._shared)

    def _private(self, real: str) -> str:
        """The path in the view, with no link among the folders above it."""
        copy = self._run.copy_of(real) or self._run.view + real
        folder = self._run.view
        for name in copy[len(folder) :].split("/")[1:-1]:
            folder += "/" + name
            if os.path.islink(folder):
                _unshare_folder(folder)
        return copy

    def for_reading(self, path: str) -> str:
        real = os.path.realpath(path)
        if is_under(real, self._run.scratch):
            return path
        if copy := self._run.copy_of(real):
            return path if os.path.realpath(copy) == real else copy
        shadow = self._run.view + real
        if not _mode_of(shadow) or is_under(self._run.project, shadow.rstrip("/")):
            return path
        return shadow if os.path.realpath(shadow) == shadow else path

    def for_updating(self, path: str, keep_content: bool = True) -> str:
        real = os.path.realpath(path)
        if self._is_free(real):
            return path
        copy = self._private(real)
        if os.path.islink(copy) and stat.S_ISDIR(_mode_of(copy)):
            _unshare_folder(copy)
        elif os.path.islink(copy):
            _unshare_file(copy, keep_content)
        return copy

    def for_entry(self, path: str) -> str:
        """For making, removing or renaming the name itself, which may be a link."""
        folder, name = os.path.split(path.rstrip("/") or "/")
        real = os.path.normpath(os.path.join(os.path.realpath(folder), name))
        return path if self._is_free(real) else self._private(real)

    def _for_open(self, writes: bool, truncates: bool) -> Redirect:
        return (lambda path: self.for_updating(path, not truncates)) if writes else self.for_reading

    def open(self, original: Any, file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if isinstance(file, str) and file in _OWN_OUTPUT:
            # The output is a file here, and what was printed so far must stay in it.
            return original(file, mode.replace("w", "a"), *args, **kwargs)
        redirect = self._for_open(bool(set(mode) & set("wax+")), "w" in mode)
        return original(redirected(file, redirect), mode, *args, **kwargs)

    def os_open(self, original: Any, path: Any, flags: int, *args: Any, **kwargs: Any) -> Any:
        redirect = self._for_open(bool(flags & _WRITE_FLAGS), bool(flags & os.O_TRUNC))
        return original(redirected(path, redirect, kwargs.get("dir_fd")), flags, *args, **kwargs)

    def open_hdf5(self, original: Any, file: Any, name: Any, *args: Any, **kwargs: Any) -> Any:
        mode = (args[0] if args else kwargs.get("mode")) or "r"
        redirect = self._for_open(mode != "r", mode == "w")
        return original(file, redirected(name, redirect), *args, **kwargs)

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        if event != "open" or isinstance(args[0], int) or not args[2] & _WRITE_FLAGS:
            return
        real = os.path.realpath(os.fsdecode(args[0]))
        if not self._is_free(real):
            raise PermissionError(errno.EACCES, "numlift keeps a RUN from changing this file", real)


def redirected(path: Any, redirect: Redirect, dir_fd: int | None = None) -> Any:
    """Descriptors, and paths that stay where they are, come back as they were given."""
    if not isinstance(path, str | bytes | os.PathLike):
        return path
    given = os.fspath(path)
    text = os.fsdecode(given)
    if not text or "\0" in text:
        return path
    if dir_fd is not None:
        text = os.path.join(f"/proc/self/fd/{dir_fd}", text)
    moved = redirect(text)
    if moved == text:
        return path
    return os.fsencode(moved) if isinstance(given, bytes) else moved


def _redirecting(**redirects: Redirect | None) -> Callable[..., Any]:
    """A replacement for a function whose leading parameters, named here, are paths."""

    def replacement(original: Any, /, *args: Any, **kwargs: Any) -> Any:
        positional = list(args)
        for index, (name, redirect) in enumerate(redirects.items()):
            dir_fd = kwargs.get(f"{name}_dir_fd", kwargs.get("dir_fd"))
            if redirect and index < len(args):
                positional[index] = redirected(args[index], redirect, dir_fd)
            elif redirect and name in kwargs:
                kwargs[name] = redirected(kwargs[name], redirect, dir_fd)
        return original(*positional, **kwargs)

    return replacement


def _replace_in_os(names: str, replacement: Callable[..., Any]) -> None:
    for name in names.split():
        original = getattr(os, name)
        replace_builtin(os, name, replacement)
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if original in able:
                able.add(getattr(os, name))


def install(run: Run) -> None:
    guard = Guard(run)
    os.chdir(guard.for_reading(os.getcwd()))
    replace_builtin(io, "open", guard.open)
    builtins.open = io.open
    _replace_in_os("open", guard.os_open)
    _replace_in_os("stat access listdir scandir chdir", _redirecting(path=guard.for_reading))
    _replace_in_os("mkdir mkfifo remove unlink", _redirecting(path=guard.for_entry))
    _replace_in_os("rmdir truncate chmod chown utime", _redirecting(path=guard.for_updating))
    _replace_in_os("rename replace", _redirecting(src=guard.for_entry, dst=guard.for_entry))
    _replace_in_os("link", _redirecting(src=guard.for_updating, dst=guard.for_entry))
    _replace_in_os("symlink", _redirecting(src=None, dst=guard.for_entry))
    remove_tree = _redirecting(path=guard.for_updating)
    when_imported("shutil", lambda shutil: replace_function(shutil, "rmtree", remove_tree))
    connect = _redirecting(database=guard.for_updating)
    when_imported("sqlite3", lambda sqlite: replace_builtin(sqlite, "connect", connect))
    when_imported("h5py", lambda h5py: replace_function(h5py.File, "__init__", guard.open_hdf5))
    sys.addaudithook(guard.audit)
