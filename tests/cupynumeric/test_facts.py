"""A release of cuPyNumeric that behaves otherwise must be noticed before a user meets it."""

import signal
import subprocess
from pathlib import Path

from tests.cupynumeric.conftest import legate_environment


def test_the_facts_that_numlift_counts_on(on_cupynumeric):
    config = {"LEGATE_CONFIG": legate_environment(1)["LEGATE_CONFIG"] + " --cpus 4"}
    assert on_cupynumeric(Path(__file__).with_name("facts.py"), env=config) == "13 tried\n"


def test_an_integer_division_by_zero_ends_the_process(cupynumeric_python, monkeypatch, tmp_path):
    for name, value in legate_environment(1).items():
        monkeypatch.setenv(name, value)
    program = "import cupynumeric as np; print(np.arange(4) // np.arange(4))"
    command = cupynumeric_python, "-c", program
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == -signal.SIGFPE


def test_h5py_cannot_be_imported_second(on_cupynumeric):
    program = """
        import cupynumeric
        try:
            import h5py
        except ValueError as error:
            print(error)
        """
    assert "Not a datatype" in on_cupynumeric(program)
