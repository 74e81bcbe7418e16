"""Under pytest, saves how each test ended and what it printed. Pytest's own output, with its
timings and line numbers, is not compared."""

from typing import Any

from numlift_probe.inside import steady
from numlift_probe.inside.calls import Calls
from numlift_probe.inside.figures import Figures
from numlift_probe.inside.noise import Noise
from numlift_probe.inside.outputs import OutputSaver
from numlift_probe.inside.patching import replace_function, when_imported


def install(saver: OutputSaver, calls: Calls, noise: Noise, figures: Figures) -> None:
    run = saver.run
    changed: list[str] = run.probes["test_files"]
    is_every_test_changed = any(path.endswith("conftest.py") for path in changed)

    def call_and_report(original: Any, item: Any, when: str, *args: Any, **kwargs: Any) -> Any:
        path = run.project_path(str(item.path))
        is_changed = is_every_test_changed or path in changed
        if when == "setup":
            run.report("tests")
            if run.is_worker:
                steady.reseed(item.nodeid)
            figures.finish()
            run.is_test_changed = is_changed
            calls.begin_test(item.nodeid, is_changed)
            noise.begin_test(is_changed)
            figures.begin_test()
        report = original(item, when, *args, **kwargs)
        if when == "call" and not is_changed:
            blank = saver.blank("test", "", "", path or "")
            outcome = blank._replace(name=f"the outcome of {item.nodeid}")
            output = blank._replace(name=f"what {item.nodeid} printed")
            run.save([saver.record(outcome, report.outcome)])
            run.save([saver.record(output, report.capstdout)] if report.capstdout else [])
        if when == "teardown":
            figures.finish()
            run.is_test_changed = False
            calls.begin_test("", False)
            figures.begin_test()
        return report

    def see_failure(original: Any, call: Any, report: Any) -> Any:
        if report.failed and call.excinfo:
            run.report_exception(call.excinfo.value)
        return original(call, report)

    def patch(runner: Any) -> None:
        replace_function(runner, "call_and_report", call_and_report)
        replace_function(runner, "check_interactive_exception", see_failure)

    when_imported("_pytest.runner", patch)
