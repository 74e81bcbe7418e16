"""What a RUN measures. Each program spends a set time in one place, so load cannot tip a result."""

import json
import subprocess

from tests.check.support import JACOBI, NUMPY, codes, gate, notebook
from tests.cli.support import snapshot, write

BUSY = NUMPY + (
    "import time\n"
    "a = np.ones(1_200_000)\n"
    "end = time.monotonic() + 0.5\n"
    "while time.monotonic() < end:\n"
    "    np.sin(a, out=a)\n"
)


def test_a_small_measured_size_only_warns(check):
    result = check(JACOBI, "--", "python", "a.py", "--cells", "50", "--sweeps", "2")
    assert (result["size"]["measured"], result["verdict"]) == (2500, "READY")
    assert gate(result, 2)["status"] == "unknown"
    assert "2,500" in gate(result, 2)["reason"]
    assert result["advice"] == "pilot first"


def test_large_arrays_and_time_in_array_code_make_a_strong_go(check):
    result = check(BUSY, "a.py", "--run", "--size", "2e8")
    assert result["size"]["measured"] == 1_200_000
    assert result["time"]["array_share"] > 0.7
    assert (gate(result, 5)["status"], result["advice"]) == ("pass", "strong go")


def test_work_on_small_arrays_is_charged_to_its_own_lines(check):
    source = """
        import time
        import numpy as np

        def rate(u):
            return (u * u + u) * u - u / 3 + u * u * u

        u = np.zeros(50)
        end = time.monotonic() + 0.5
        while time.monotonic() < end:
            u[1:-1] = u[:-2] + u[2:] + rate(u)[1:-1]
    """
    assert check(source, "a.py", "--run")["time"]["array_share"] > 0.7


def test_time_in_files_that_were_not_asked_about_counts(check):
    result = check({"kernel.py": BUSY, "main.py": "import kernel\n"}, "main.py", "--run")
    assert result["time"]["array_share"] > 0.7
    assert [module["path"] for module in result["modules"]] == ["main.py"]


def test_a_notebook_is_measured_by_cell(check):
    result = check({"n.ipynb": notebook("%matplotlib inline\n", BUSY)}, "n.ipynb", "--run")
    assert result["time"]["array_share"] > 0.7
    assert "1.2 million elements (n.ipynb:cell 2:3)" in gate(result, 2)["reason"]


def test_time_outside_array_code_fails_gate_5_but_not_the_verdict(check):
    source = NUMPY + "import sys, time\na = np.ones(int(sys.argv[1])) * 2\ntime.sleep(0.5)\n"
    result = check(source, "--", "python", "a.py", "1000")
    assert result["time"]["array_share"] < 0.3
    assert (gate(result, 5)["status"], result["verdict"]) == ("fail", "READY")
    assert result["advice"] == "no go"
    assert "a.py:4 takes" in gate(result, 5)["reason"]


def test_findings_are_ranked_by_time_in_workers_too(check):
    source = """
        import multiprocessing
        import time
        import numpy as np

        def quick(a: np.ndarray):
            for i in range(len(a)):
                a[i] = 2 * a[i]

        def slow(a: np.ndarray):
            for i in range(len(a)):
                a[i] = pause(a[i])

        def pause(x):
            time.sleep(0.005)
            return x

        if __name__ == "__main__":
            quick(np.ones(100))
            with multiprocessing.get_context("fork").Pool(1) as pool:
                pool.map(slow, [np.ones(100)])
    """
    assert [each["line"] for each in check(source)["findings"]] == [7, 11]
    first, second = check(source, "a.py", "--run")["findings"]
    assert (first["line"], second["line"]) == (11, 7)
    assert first["time_share"] > 0.5 > second["time_share"]


def test_the_run_shows_what_the_source_cannot(check):
    files = {
        "lib.py": "def relax(x, y):\n    for _ in range(3):\n        x = x + y\n    return x\n",
        "run.py": NUMPY + "import lib\ngetattr(lib, 're' + 'lax')(np.ones(999), np.ones(999))\n",
    }
    assert codes(check(files, "lib.py")) == []
    result = check(files, "lib.py", "--", "python", "run.py")
    assert codes(result) == ["R202"]
    assert result["size"]["measured"] == 999


def test_a_failing_run_is_an_error_and_nothing_changes(numlift, tmp_path):
    write(tmp_path, {"a.py": NUMPY + "open('made', 'w').close()\nraise SystemExit('no input')\n"})
    before = snapshot(tmp_path)
    done = numlift("check", "a.py", "--run")
    assert (done.returncode, done.stdout) == (2, "")
    assert "no input" in done.stderr
    assert snapshot(tmp_path) == before


def test_standard_input_is_what_runs(numlift_path, tmp_path):
    write(tmp_path, {"a.py": "raise SystemExit(9)\n"})
    command = [numlift_path, "check", "-", "--stdin-filename", "a.py", "--run", "--format", "json"]
    done = subprocess.run(
        command, cwd=tmp_path, input=JACOBI, capture_output=True, text=True, check=False
    )
    assert json.loads(done.stdout)["size"]["measured"] == 128 * 128


def test_without_a_run_no_python_is_started(numlift, tmp_path):
    write(tmp_path, {"a.py": JACOBI})
    assert numlift("check", env={"PATH": str(tmp_path)}).returncode == 0


def test_the_run_that_shows_a_finding_also_settles_its_fix(check):
    source = """
        import time
        import numpy as np

        def total(x):
            return sum(x)

        (u,) = {"u": np.ones(50_000)}.values()
        end = time.monotonic() + 0.3
        while time.monotonic() < end:
            total(u)
    """
    result = check(source, "a.py", "--run")
    (finding,) = result["findings"]
    assert (finding["code"], finding["observed"]) == ("R110", True)
    assert finding["fix"]["fixable"] == "with a RUN"
    assert not finding["fix"]["note"].startswith("needs")
    assert result["time"]["array_share"] > 0.7
