"""Sets the probe up in a process of the user's RUN."""

import ast
import builtins
import os
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from numlift_probe import syntax
from numlift_probe.inside import (
    boundary,
    caches,
    clocks,
    draws,
    experiment,
    guide,
    input_kinds,
    instrument,
    kernels,
    loading,
    notebook,
    numba_cuda,
    peek,
    plots,
    profile,
    reach,
    recorder,
    redirect,
    rounding,
    runtimes,
    settings,
    steady,
    temporary,
    tests,
    uses,
    work,
)
from numlift_probe.inside.calls import Calls
from numlift_probe.inside.figures import Figures
from numlift_probe.inside.helpers import Helpers
from numlift_probe.inside.marks import Mark
from numlift_probe.inside.noise import Noise
from numlift_probe.inside.outputs import OutputSaver
from numlift_probe.inside.patching import replace_builtin, when_imported
from numlift_probe.inside.patience import Patience
from numlift_probe.inside.recovery import Recovery
from numlift_probe.inside.replays import Replays
from numlift_probe.inside.run import Run
from numlift_probe.inside.traffic import Traffic
from numlift_probe.inside.trees import Tree
from numlift_probe.paths import from_system

# What instrumented code calls. It has builtins too, since a program may shadow them.
probe = SimpleNamespace(
    peek=peek,
    allocator=steady.allocator,
    cupy_callee=work.cupy_callee,
    no_visit=recorder.NO_VISIT,
    slice=slice,
    locals=locals,
    globals=globals,
    saver=None,
)


def _numbered(names: list[str]) -> dict[str, int]:
    return {name: number for number, name in enumerate(names)}


def _instrumented(run: Run, path: str, source: bytes) -> ast.Module | None:
    run.report("loaded", path=path)
    probes = run.probes
    watches = [(i, w) for i, w in enumerate(probes.get("watches", ())) if w["path"] == path]
    is_changed = path in probes.get("paths", ())
    constants = (setting.partition("=")[0].rpartition(".")[2] for setting in run.plan["settings"])
    is_mentioned = any(name.encode() in source for name in (*instrument.ALLOCATORS, *constants))
    is_notebook = path.endswith(".ipynb")
    used = uses.marks_in(run, path)
    if not (
        watches
        or used
        or is_changed
        or is_notebook
        or is_mentioned
        or syntax.KERNEL_MARK in source
        or "profile" in probes
        or any(changed == path for changed, _, _ in probes.get("changed", ()))
        or run.backend != "numpy"
        or run.plan["rounding"]
    ):
        return None
    tree = Tree(source, path, enters_kernels=bool(probes.get("uncompiled")))
    kernels.add_probes(tree)
    overridden = settings.add_overrides(tree, run.plan["settings"])
    if run.plan["counts_traffic"]:
        probe.helpers.find_in(tree, source)
        probe.traffic.add_probes(tree)
    if run.plan["recovers"]:
        probe.helpers.find_in(tree, source)
        probe.recovery.add_probes(tree)
    if watches:
        watcher = instrument.Watcher(tree)
        for number, watch in watches:
            watcher.add(number, watch)
        watcher.finish()
    if run.converts_arrays and not redirect.imports_backend(source, run.backend):
        boundary.add_probes(tree)
    if used:
        uses.add_probes(tree, used)
    if is_changed:
        instrument.register_globals(tree)
        if "anchors" in probes:
            instrument.add_replays(tree, _numbered(probes["functions"]))
        instrument.add_noise(tree, probes.get("anchors", []))
        instrument.add_cuts(tree, _numbered(probes.get("cuts", [])))
        instrument.add_step_probes(tree, _numbered(probes.get("steps", [])))
        instrument.add_pass_counters(tree, _numbered(probes["loops"]))
        instrument.add_marks(tree, _numbered(probes["marks"]), overridden, run.converts_arrays)
        if "experiment" in probes:
            experiment.add_probes(tree, probes["experiment"])
        instrument.add_print_probes(tree)
        instrument.add_call_probes(tree, _numbered(probes["functions"]))
    if is_changed and probes.get("guided"):
        guide.add_probes(tree, probes["functions"])
    if "profile" in probes or run.plan["is_sampled"]:
        profile.add_pauses(tree, probes)
    instrument.fill_allocations(tree)
    if run.backend == "cupy":
        instrument.wrap_callees(tree, "__numlift__.cupy_callee(__hole__)")
    if is_notebook:
        notebook.prepare(probe, tree, source)
    if run.plan["rounding"]:
        rounding.add_probes(tree, run.plan["rounding"])
    return tree.finish()


def _start_recording(run: Run) -> Callable[[], None]:
    def finish() -> None:
        for watch in probe.watches:
            watch.finish()
        run.report_end(0)

    def has_examples() -> bool:
        return all(watch.has_example() for watch in probe.watches)

    patience = Patience(run, has_examples, finish) if run.probes.get("samples") else None
    watches = enumerate(run.probes.get("watches", ()))
    probe.watches = [
        input_kinds.KindsWatch(run, number, watch, patience)
        if watch.get("tools")
        else recorder.Watch(run, number, watch["operands"], patience)
        for number, watch in watches
    ]
    plots.install(None)
    return finish


def _start_comparing(run: Run) -> Callable[[], None]:
    def finish() -> None:
        probe.calls.finish()
        figures.finish()
        saver.finish()
        probe.replays.finish()
        end_copy()
        tape.save()
        report_kernels()
        run.report("passes", counts=probe.passes)
        run.report_end(saver.seconds + saver.tallies.seconds())

    def end_copy() -> None:
        if "experiment" in run.probes and probe.experiment.copy:
            probe.experiment.copy.finish(probe.passes)

    def stop_early() -> None:
        saver.save_callers()
        tape.save()
        probe.runtimes.finish()
        run.report("stopped")
        os._exit(0)

    report_kernels = numba_cuda.install(run)
    probe.saver = saver = OutputSaver(run)
    probe.register = saver.register
    awaited = set(run.probes.get("awaited", ()))
    probe.marks = [Mark(saver, name, awaited) for name in run.probes["marks"]]
    probe.uses = uses.Uses(run)
    probe.passes = [0] * len(run.probes["loops"])
    probe.calls = Calls(saver, stop_early)
    probe.guide = guide.Guide(saver, probe.calls.is_pooled)
    probe.noise = Noise(run, probe.calls.is_pooled)
    probe.replays = Replays(saver, probe.calls, probe.noise)
    if "experiment" in run.probes:
        probe.experiment = experiment.Experiment(saver, probe.calls.is_pooled)
    figures = Figures(saver)
    plots.install(figures)
    temporary.install(run)
    tests.install(saver, probe.calls, probe.noise, figures)
    tape = clocks.install(run)
    return finish


def start(plan_path: str, loading_seconds: float) -> None:
    probe.run = run = Run(plan_path)
    run.loading_seconds = loading_seconds
    applied: set[str] = set()

    def override(name: str, value: object) -> object:
        if name not in applied:
            applied.add(name)
            run.report("set", name=name)
        return value

    def report_numpy(numpy: Any) -> None:
        folder, name = os.path.split(sys.executable)
        places = {
            "python": os.path.join(os.path.realpath(folder), name),
            "base": os.path.realpath(sys.executable),
            "packages": os.path.dirname(os.path.realpath(numpy.__path__[0])),
        }
        run.report(
            "numpy", numpy=numpy.__version__, **{k: from_system(p) for k, p in places.items()}
        )
        run.report("installed", backends=runtimes.installed())

    def report_exception(original: Any, kind: type, error: BaseException, trace: Any) -> None:
        run.report_exception(error)
        original(kind, error, trace)

    probe.override = override
    vars(builtins)["__numlift__"] = probe
    probe.boundary = boundary.Boundary(run)
    probe.helpers = Helpers(run)
    if run.plan["counts_traffic"]:
        probe.traffic = work.traffic = Traffic(run, probe.helpers)
    if run.plan["recovers"]:
        probe.recovery = Recovery(run, probe.helpers)
        probe.recovery.install()
    probe.rounding = run.plan["rounding"] and rounding.Rounding(run, run.plan["rounding"])
    finish = _start_comparing(run) if "marks" in run.probes else _start_recording(run)
    probe.runtimes = runtimes.Runtimes(run, finish)
    probe.runtimes.install()
    replace_builtin(sys, "excepthook", report_exception)
    when_imported("numpy", report_numpy)
    steady.install(run)
    redirect.install(run, draws.install(run))
    loading.install(run, lambda path, source: _instrumented(run, path, source))
    probe.kernels = kernels.Kernels(run)
    probe.kernels.install()
    caches.install(run, probe.kernels)
    if "profile" in run.probes or run.plan["is_sampled"]:
        profile.install(run)
    if run.probes.get("reach"):
        reach.install(run)
    run.report("started", rank=run.rank)
