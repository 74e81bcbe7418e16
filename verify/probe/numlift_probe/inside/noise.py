"""Perturbs the floats that enter changed code: once, in place, and alike on both sides."""

import contextlib
import hashlib
import re
import sys
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numlift_probe import transfers
from numlift_probe.device import DeviceArrays
from numlift_probe.inside import peek
from numlift_probe.inside.identities import Identities
from numlift_probe.inside.run import Run

if TYPE_CHECKING:
    from numlift_probe.inside.keeping import Keeper

SIZE = 1e-3
SHORT_TRIAL = 128  # passes of a loop, or calls
_MEMBER_LIMIT = 64
_CHUNK = 1 << 18


def _seed(label: str) -> int:
    return int.from_bytes(hashlib.sha256(label.encode()).digest()[:8], "big")


def _word(label: str) -> str:
    return str(re.findall(r"\w+", label)[-1])


def _factor(label: str) -> float:
    """`dx`, `self.dx` and `params["dx"]` get the same one, and so stay equal."""
    return 1 - SIZE * (0.2 + 0.8 * _seed(_word(label)) / 2**64)


def _scaled(value: Any, factor: float) -> Any:
    if backend := transfers.backend_of(value):
        return backend.array(_scaled(transfers.on_host(value)[()], factor))
    return type(value)(value * factor)


def _is_float(value: Any) -> bool:
    if transfers.backend_of(value):
        return not value.ndim and value.dtype.kind in "fc"
    return type(value) in (float, complex) or peek.numpy_kind(value) in ("f", "c")


def _is_float_tuple(value: Any, label: str) -> bool:
    is_plain = type(value) is tuple and not label.endswith(".")
    is_named = issubclass(type(value), tuple) and hasattr(type(value), "_make")
    return (is_plain or is_named) and len(value) <= _MEMBER_LIMIT and any(map(_is_float, value))


def _tuple_with_noise(value: Any, label: str) -> Any:
    names = getattr(value, "_fields", [f"{label}_{i}" for i in range(len(value))])
    pairs = zip(value, names, strict=True)
    members = (_scaled(v, _factor(name)) if _is_float(v) else v for v, name in pairs)
    return getattr(type(value), "_make", tuple)(members)


def _perturb_array(numpy: Any, values: Any, label: str) -> None:
    """By a share of each element. Zeros get a share of a typical one, and the array's sign."""
    generator = numpy.random.Generator(numpy.random.PCG64(_seed(label)))
    sample = values.flat[:: values.size // 4099 + 1]
    sizes = numpy.abs(sample[numpy.isfinite(sample) & (sample != 0)])
    typical = numpy.median(sizes) if sizes.size else 1.0
    flags = ["external_loop", "buffered"]
    pieces = numpy.nditer(values, flags, [["readwrite"]], order="C", buffersize=_CHUNK)
    with pieces, numpy.errstate(all="ignore"):
        for piece in pieces:
            shares = generator.uniform(0, SIZE, piece.size)
            piece[...] = numpy.where(piece == 0, shares * typical, piece * (1 - shares))


class Noise:
    """`is_pooled` tells a worker, whose calls get their noise in copies: see replays.py."""

    def __init__(self, run: Run, is_pooled: Callable[[], bool]) -> None:
        self.scalar: object = None
        self._scalars: dict[str, object] = {}
        self._run = run
        plugin = None if run.probes.get("across") else run.plan["cuda_plugin"]
        self._device = DeviceArrays(plugin, run.folder, None, run.report)
        self._is_pooled = is_pooled
        self._report: Callable[..., None] = run.report
        self._keeper: Keeper | None = None
        self._count = len(run.probes.get("anchors", ()))
        self._due = [True] * self._count
        self._passes = [0] * len(run.probes.get("cuts", ()))
        self._has_cut = False
        self._arrays = Identities()
        self._stored: set[tuple[int, object]] = set()
        self._owners: list[object] = []  # held, so that their ids stay theirs

    def begin_test(self, is_changed: bool) -> None:
        self._due = [not is_changed] * self._count

    def begin_copy(self, with_noise: bool) -> list[tuple[str, dict[str, object]]]:
        """Gives the list that takes the place of the run's events."""
        events: list[tuple[str, dict[str, object]]] = []
        self._report = lambda event, **details: events.append((event, details))
        self._due = [with_noise] * self._count
        self._has_cut = False
        return events

    def begin_loop(self, number: int) -> None:
        self._passes[number] = 0

    def is_spent(self, number: int) -> bool:
        """Whether a loop has had as many passes as a shortened trial allows."""
        self._passes[number] += 1
        if self._passes[number] > SHORT_TRIAL and not self._has_cut:
            self._has_cut = True
            self._report("cut")
        return self._passes[number] > SHORT_TRIAL

    def is_due(self, number: int) -> bool:
        if not self._due[number] or (self._is_pooled() and not self._run.is_copy):
            return False
        self._due[number] = False
        return True

    def _perturb(self, values: Any, label: str) -> None:
        noisy = values.copy() if self._keeper else values
        _perturb_array(sys.modules["numpy"], noisy, label)
        if self._keeper:
            values[...] = self._keeper.array(values, noisy, label, _word(label), _factor(label))

    def _backend_array(self, value: Any, label: str) -> bool:
        """With the host's generator, unless both sides are on a GPU, where cuRAND can draw it."""
        if value.dtype.kind not in "fc" or not value.ndim or not value.size:
            return False
        if not getattr(value.flags, "writeable", True):
            return False
        if not self._arrays.is_first_visit(value):
            return True
        if self._keeper or not self._device.perturb(value, _seed(label), SIZE):
            self._perturb(values := transfers.on_host(value), label)
            transfers.overwrite(value, values)
        return True

    def _array(self, value: Any, label: str) -> bool:
        if transfers.backend_of(value):
            return self._backend_array(value, label)
        numpy = sys.modules.get("numpy")
        if not numpy or type(value) is not numpy.ndarray or value.dtype.kind not in "fc":
            return False
        # A mapped file is the user's own, and another view may have had the noise already.
        owner = value if value.base is None else value.base
        if type(owner) is not numpy.ndarray or not owner.flags.owndata:
            return False
        if not value.size or not value.flags.writeable:
            return False
        if self._run.probes.get("across") and owner is not value:
            # A backend does not tell what its array is a view of, and may have made a copy.
            self._run.report("noise on a view")
            owner = value
        # The structure is that of the view: a matrix may be a reshaped vector.
        part = (value.ctypes.data, value.shape, value.strides) if self._keeper else None
        if self._arrays.is_first_visit(owner, part):
            self._perturb(value if part or not owner.flags.writeable else owner, label)
        return True

    def _members(self, value: Any, label: str) -> bool:
        if type(value) not in (list, tuple, dict):
            return False
        members = list(value.values() if type(value) is dict else value)
        done = [self._array(m, f"{label} {i}") for i, m in enumerate(members[:_MEMBER_LIMIT])]
        return any(done)

    def _scalar(self, value: Any, label: str, has_twin: bool) -> Any:
        number = transfers.on_host(value)[()] if transfers.backend_of(value) else value
        factor = self._keeper and self._keeper.factor(number, label, _word(label), has_twin)
        return _scaled(value, factor or _factor(label))

    def _tuple(self, value: Any, label: str) -> Any:
        noisy = _tuple_with_noise(value, label)
        if not self._keeper or not all(type(member) is float for member in value):
            return noisy
        array = sys.modules["numpy"].array
        kept = self._keeper.totals(array(value), array(noisy), label, _factor(label))
        return getattr(type(value), "_make", tuple)(kept.tolist())

    def apply(self, number: int, looks: dict[str, Callable[[], object]]) -> None:
        """A label that ends in a dot stands for a variable whose fields alone are read."""
        anchor = self._run.probes["anchors"][number]
        if (keep := self._run.probes.get("keep")) and "numpy" in sys.modules:
            from numlift_probe.inside.keeping import Keeper

            self._keeper = Keeper(keep, anchor, self._report)
        values: dict[str, Any] = {}
        for label, look in looks.items():
            with contextlib.suppress(Exception):
                values[label] = look()
        own = {label: value for label, value in values.items() if not label.endswith(".")}
        arrays = {label: v.shape for label, v in own.items() if self._array(v, label)}
        holders = [label for label, value in own.items() if self._members(value, label)]
        # Zero usually switches a term off, and a float that equals an array's length is that count.
        fixed = {0, *(extent for shape in arrays.values() for extent in shape if extent > 2)}
        floats = {label: v for label, v in own.items() if _is_float(v) and complex(v) not in fixed}
        # A spacing may be written as an integer. Two equal ones hide a swap just as floats do.
        divisors = anchor["divisors"]
        whole = {label: values[label] for label in divisors if type(values.get(label)) is int}
        twins = Counter(value for value in whole.values() if value not in fixed)
        floats |= {label: float(value) for label, value in whole.items() if twins[value] > 1}
        equals = Counter(v for _, v in {(_word(label), complex(v)) for label, v in floats.items()})
        self._scalars = {
            label: self._scalar(v, label, equals[complex(v)] > 1) for label, v in floats.items()
        }
        for label, value in values.items():
            if _is_float_tuple(value, label):
                self._scalars[label] = self._tuple(value, label)
        for label in (*arrays, *holders, *self._scalars):
            self._report("noise", anchor=number, label=label, shape=arrays.get(label, ()))

    def has_scalar(self, label: str) -> bool:
        """If so, the caller is to store `scalar` in that variable."""
        self.scalar = self._scalars.get(label)
        return label in self._scalars

    def _is_first_store(self, owner: object, key: object) -> bool:
        if (id(owner), key) in self._stored:
            return False
        self._stored.add((id(owner), key))
        self._owners.append(owner)
        return True

    def set_global(self, names: dict[str, object], name: str) -> None:
        if name in names:
            self.set_item(names, name)

    def set_item(self, owner: Any, key: object) -> None:
        if type(owner) in (dict, list) and self._is_first_store(owner, key):
            owner[key] = self.scalar

    def set_attribute(self, owner: Any, name: str) -> None:
        """A library's constant, such as `np.pi`, is no input."""
        filename = getattr(owner, "__file__", None) if type(owner) is type(sys) else ""
        is_input = filename == "" or (filename and self._run.project_path(filename))
        if is_input and self._is_first_store(owner, name):
            with contextlib.suppress(AttributeError, TypeError):
                # Past a frozen dataclass's refusal.
                store = setattr if isinstance(owner, type) else object.__setattr__
                store(owner, name, self.scalar)
