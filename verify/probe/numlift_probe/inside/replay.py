"""One call of a changed function, made again on variants of its inputs, each in a copy of the
process. The judge pairs what the two sides report by the digest of the real inputs."""

import builtins
import contextlib
import dis
import inspect
import math
import pickle
import resource
import sys
import types
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from numlift_probe.inside import forks, hidden_inputs
from numlift_probe.inside.arguments import Copy, Numbers
from numlift_probe.inside.calls import Calls
from numlift_probe.inside.hidden_inputs import AS_GIVEN, Case, Outcome
from numlift_probe.inside.noise import Noise
from numlift_probe.inside.outputs import OutputSaver
from numlift_probe.inside.patching import replace_function
from numlift_probe.snapshot import fingerprint

RESULT = "the result"
WITH_NOISE = "with noise"

_CALL_SECONDS = 1  # of processor time
_SECONDS_TO_READ = 60
_FILE_LIBRARIES = ("h5py", "netCDF4", "tables", "pyarrow", "fitsio", "osgeo", "rasterio", "vtk")
# Python 3.10 has an instruction for each operator.
_DIVISIONS = {
    **dict.fromkeys(("/", "/=", "BINARY_TRUE_DIVIDE", "INPLACE_TRUE_DIVIDE"), "/"),
    **dict.fromkeys(("//", "//=", "BINARY_FLOOR_DIVIDE", "INPLACE_FLOOR_DIVIDE"), "//"),
}


class _Answer(NamedTuple):
    outcome: Outcome
    views: list[str]
    events: list[tuple[str, dict[str, object]]]  # that the noise would have reported


def _with_inner(code: types.CodeType) -> list[types.CodeType]:
    inner = (part for part in code.co_consts if isinstance(part, types.CodeType))
    return [code, *(each for part in inner for each in _with_inner(part))]


def _names_in(code: types.CodeType) -> set[str]:
    return {name for part in _with_inner(code) for name in part.co_names}


def _divisions_in(code: types.CodeType) -> list[str]:
    steps = (step for part in _with_inner(code) for step in dis.get_instructions(part))
    names = (step.argrepr if step.opname == "BINARY_OP" else step.opname for step in steps)
    return [_DIVISIONS[name] for name in names if name in _DIVISIONS]


def _bar_file_libraries() -> None:
    """They open files without Python's knowledge, and would write to the program's own."""
    kind = resource.RLIMIT_NOFILE
    usual = resource.getrlimit(kind)

    def allowed(original: Any, *args: Any, **kwargs: Any) -> Any:
        before = resource.getrlimit(kind)
        resource.setrlimit(kind, usual)
        try:
            return original(*args, **kwargs)
        finally:
            resource.setrlimit(kind, before)

    if any(name in sys.modules for name in _FILE_LIBRARIES):
        # NumPy imports parts of itself on first use.
        replace_function(sys.modules["_frozen_importlib"], "_find_and_load", allowed)
        replace_function(builtins, "open", allowed)
        resource.setrlimit(kind, (0, usual[1]))
    for name in _FILE_LIBRARIES:
        sys.modules.setdefault(name, None)  # type: ignore[arg-type]


def _sorted(values: Any) -> Any:
    """Part by part, or rounding would decide the order of conjugates."""
    is_complex = values.dtype.kind == "c"
    return _sorted(values.real) + 1j * _sorted(values.imag) if is_complex else np.sort(values, None)


def _views(outputs: Numbers, inputs: Numbers) -> Iterator[str]:
    """An object may pass its own buffers round as it likes."""
    arrays = [(path, value) for path, value in inputs.items() if type(value) is np.ndarray]
    for path, value in outputs.items():
        for source, array in arrays if type(value) is np.ndarray else ():
            is_apart = source.partition(".")[0] != path.partition(".")[0]
            if is_apart and np.may_share_memory(value, array):
                yield f"{path} shares memory with {source}"


class Replay:
    def __init__(
        self, frame: types.FrameType, function: str, saver: OutputSaver, calls: Calls, noise: Noise
    ) -> None:
        self._function = function
        self._saver = saver
        self._noise = noise
        self._calls = calls
        self._is_pooled = calls.is_pooled()
        self._code, self._globals = frame.f_code, frame.f_globals
        self._parameters = inspect.getargs(self._code)
        held = frame.f_locals
        names = (*self._parameters.args, *self._parameters[1:], *self._code.co_freevars)
        self._inputs = Copy({name: held[name] for name in names if name in held}, saver.is_own)
        self._digest = self._inputs.digest()

    def _call(self, values: dict[str, Any]) -> object:
        code, (names, rest, keywords) = self._code, self._parameters
        cells = (types.CellType(*[values[n]] * (n in values)) for n in code.co_freevars)
        function = types.FunctionType(code, self._globals, closure=tuple(cells))
        positional = [values[name] for name in names[: code.co_argcount]]
        named = {name: values[name] for name in names[code.co_argcount :]}
        positional += values[rest] if rest else ()
        return function(*positional, **named, **(values[keywords] if keywords else {}))

    def _answer(self, changes: Numbers, with_noise: bool) -> _Answer:
        is_own = self._saver.is_own
        self._calls.pass_over_all()
        events = self._noise.begin_copy(with_noise)
        inputs = Copy(self._inputs.values, is_own, changes)
        named = ((name, self._globals.get(name)) for name in _names_in(self._code))
        shared = {name: value for name, value in named if type(value) is np.ndarray}
        before = {path: fingerprint(v) for path, v in (shared | inputs.numbers).items()}
        try:
            returned = self._call(inputs.values)
        except (OSError, ImportError, MemoryError):
            raise  # most likely because this is a copy
        except Exception as error:
            return _Answer(Outcome(type(error).__name__, {}, {}, []), [], events)
        result, held = Copy({RESULT: returned}, is_own).found, Copy(inputs.values, is_own).found
        changed = [p for p, v in (shared | held).items() if fingerprint(v) != before.get(p)]
        afterwards = {path: shared[path] for path in changed if path in shared} | held
        views = sorted(_views(result | held, inputs.numbers))
        return _Answer(Outcome(None, result, afterwards, changed), views, events)

    def _ask(self, changes: Numbers, with_noise: bool, seconds: float) -> _Answer | None:
        """None if the call took too long, or tried what a copy may not do."""
        try:
            process = forks.fork(self._saver.run)
        except (OSError, RuntimeError):  # some releases of Python do not fork on their way out
            return None
        if isinstance(process, forks.Inside):
            try:
                _bar_file_libraries()
                process.end(pickle.dumps(self._answer(changes, with_noise)))
            finally:
                process.end()
        pickled = process.answer(_SECONDS_TO_READ if process.is_done_within(seconds) else 0)
        with contextlib.suppress(EOFError, pickle.UnpicklingError):
            answer: _Answer = pickle.loads(pickled or b"")
            return answer
        return None

    def _save(self, occasion: str, outcome: Outcome, in_any_order: bool) -> None:
        saver, name = self._saver, self._function.rpartition(":")[2]
        blank = saver.blank("replay", self._function, "", self._function.rpartition(":")[0])
        blank = blank._replace(occasion=occasion, context=f"in a worker's call of {name}()")
        values = {RESULT: " ".join(outcome.result)} | outcome.result | outcome.afterwards
        for path, value in values.items() if in_any_order else ():
            values[path] = _sorted(value) if type(value) is np.ndarray else value
        saver.run.save([saver.record(blank._replace(name=p), v) for p, v in values.items()])

    def _report(self, case: Case, answers: list[_Answer], control: Outcome | None) -> None:
        outcomes = [answer.outcome for answer in answers]
        failure = next((outcome.failure for outcome in outcomes if outcome.failure), None)
        occasions = [f"replay {self._digest} {case.name} {i}" for i in range(len(outcomes))]
        for occasion, outcome in zip(occasions, outcomes, strict=True):
            if not outcome.failure:
                self._save(occasion, outcome, case.in_any_order)
        noise = [details["label"] for event, details in answers[0].events if event == "noise"]
        is_handled = not failure and (not control or case.is_handled(outcomes, control))
        self._saver.run.report(
            "replay",
            function=self._function,
            inputs=self._digest,
            case=case.name,
            control=case.control if control else None,
            traits=case.traits,
            occasions=occasions,
            failure=failure,
            handled=is_handled,
            handlers=case.handlers,
            in_any_order=case.in_any_order,
            largest=max(outcome.largest() for outcome in outcomes),
            not_finite=sum(outcome.lost() for outcome in outcomes),
            views=answers[0].views,
            noise=noise,
        )
        for event, details in answers[0].events if self._is_pooled else ():
            if event != "noise":
                self._saver.run.report(event, **details)

    def _cases(self, tries_inputs: bool) -> Iterator[Case]:
        if self._is_pooled or self._inputs.numbers:
            yield Case(AS_GIVEN, [{}], {})
        if self._is_pooled:
            yield Case(WITH_NOISE, [{}], {})
        if tries_inputs and self._saver.run.probes["replay"] == "inputs":
            names, divisions = sorted(_names_in(self._code)), _divisions_in(self._code)
            yield from hidden_inputs.cases(self._inputs.numbers, names, divisions)

    def make(self, tries_inputs: bool, has_time: Callable[[], bool]) -> None:
        controls: dict[str, Outcome] = {}
        for case in self._cases(tries_inputs):
            # Unless numlift made the change, a worker's call gets noise however long it takes.
            is_vital = self._is_pooled and case.name in (AS_GIVEN, WITH_NOISE)
            if not is_vital and not has_time():
                return
            if case.name != AS_GIVEN and case.control not in controls:
                continue
            seconds = math.inf if is_vital and tries_inputs else _CALL_SECONDS
            asked = (self._ask(each, case.name == WITH_NOISE, seconds) for each in case.variants)
            answers = list(filter(None, asked))
            if len(answers) == len(case.variants):
                self._report(case, answers, controls.get(case.control))
                if not answers[0].outcome.failure and not case.traits:
                    controls[case.name] = answers[0].outcome
