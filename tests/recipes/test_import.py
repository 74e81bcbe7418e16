"""What RR-import and RR-host-fallback write. tests/cupynumeric/test_ports.py runs the results.

With NUMLIFT_BLESS=1, and without -n, the expected lines are rewritten. Read the diff.
"""

import json
import os

import pytest

from tests.cli.support import write
from tests.recipes import ports


def cases_that_are(outcome):
    return pytest.mark.parametrize("case", ports.with_outcome(outcome), ids=lambda case: case.title)


@pytest.fixture
def port(numlift, tmp_path):
    """Ports the files in place. Gives their new texts, and what the report says of the port."""

    def run(files, *options):
        write(tmp_path, files)
        done = numlift("fix", "--port", "--in-place", "--format", "json", *options)
        assert done.returncode in (0, 3), done.stderr
        texts = {name: (tmp_path / name).read_bytes().decode() for name in files}
        report = json.loads(done.stdout)["port"]
        assert bool(done.returncode) == bool(report["left"])
        return texts, report

    return run


@cases_that_are("ported")
def test_ported(port, case):
    new, report = port({"program.py": case.source}, *case.options)
    assert (report["status"], report["left"]) == ("unverified", [])
    lines = ports.new_lines(case.source, new["program.py"])
    if os.environ.get("NUMLIFT_BLESS"):
        case.bless("ported", lines)
    else:
        assert lines == case.expected
    again, report = port(new, *case.options)
    assert (again, report["status"]) == (new, "not_needed")


@cases_that_are("left")
def test_left_for_a_person(port, case):
    line, words = case.words.split(" ", 1)
    new, report = port({"program.py": case.source}, *case.options)
    assert report["status"] == "unfinished"
    [left] = report["left"]
    assert left["line"] == int(line)
    assert words in " ".join(left["needs"])
    again, report = port(new, *case.options)
    assert (again, len(report["left"])) == (new, 1)


def test_numpy_is_followed_through_other_modules(port):
    new, report = port(
        {
            "lab/__init__.py": "",
            "lab/common.py": "import numpy as np\nfrom matplotlib import pyplot as plt\n",
            "lab/model.py": "from .common import *\n\ndef run(n):\n    return np.ones(n), n\n",
            "lab/show.py": "from . import common\n\ndef show(u, n):\n    common.plt.plot(u, n)\n",
            "main.py": "from lab.common import np\nfrom lab import model, show\n\n"
            "u, n = model.run(3)\nshow.show(u, n)\nnp.save('u', u)\nnp.polyfit(u, u, 1)\n",
        }
    )
    assert new["lab/common.py"].startswith("from .array_backend import np\n")
    assert "common.plt.plot(to_host(u), n)" in new["lab/show.py"]
    assert "host_np.save('u', to_host(u))" in new["main.py"]
    assert [(left["path"], left["line"]) for left in report["left"]] == [("main.py", 7)]


def test_a_module_that_is_not_ported_is_a_host_library_and_is_named(port):
    files = {
        "solver.py": "import numpy as np\n\ndef solve(u):\n    return np.cumsum(u)\n",
        "main.py": "import numpy as np\nfrom solver import solve\n\nu = 2 * solve(-np.ones(3))\n",
    }
    new, report = port(files, "main.py")
    assert new["solver.py"] == files["solver.py"]
    assert "2 * to_device(solve(to_host(-np.ones(3))))" in new["main.py"]
    assert [left["task"] for left in report["left"]] == ["port `solver` too"]


@pytest.mark.parametrize(
    "store",
    [
        "model.weights *= 2",
        "part = model.weights\npart[:2] = 0",
        "model.entries()[:] += np.ones(3)",
        "fem.WEIGHTS[0] = 0",
    ],
)
def test_another_files_store_to_a_librarys_array_is_listed(numlift, port, tmp_path, store):
    files = {
        "fem.py": "import numpy as np\nimport mesher\nMESH = mesher.Mesh()\n"
        "WEIGHTS = MESH.areas\nprint(WEIGHTS + np.ones(3), MESH)\n"
        "class Model:\n    def __init__(self):\n        self.mesh = mesher.Mesh()\n"
        "        self.weights = self.mesh.areas\n"
        "    def entries(self):\n        return self.mesh.points()\n",
        "main.py": f"import numpy as np\nimport fem\nmodel = fem.Model()\n{store}\n",
    }
    write(tmp_path, files)
    assert numlift("check", "--select", "N010").stdout.count("stays on the host, and a later") == 1
    [left] = port(files)[1]["left"]
    assert (left["path"], left["task"][:8]) == ("fem.py", "write to")


def test_h5py_is_loaded_before_anything_that_leads_to_cupynumeric(port):
    files = {
        "main.py": "import sys\nfrom model import u\nimport store\n",
        "model.py": "import numpy as np\nu = np.ones(2)\n",
        "store.py": "def save():\n    import h5py\n",
    }
    new = port(files)[0]
    assert new["main.py"].startswith("import sys\nimport h5py  #")
    assert "h5py" not in new["model.py"]
    assert port(new)[0] == new


def test_added_code_keeps_the_files_layout(port):
    old = (
        '#!/usr/bin/env python\r\n"""A script."""\r\nimport os\r\nos.environ["A"] = "1"\r\n'
        "import numpy as np; n = 2\r\ndef main():\r\n\tnp.save('u', np.kron(n, n))\r\nmain()"
    )
    new = port({"program.py": old})[0]["program.py"]
    assert "\n" not in new.replace("\r\n", "")
    assert "\r\n " not in new
    assert new.startswith('#!/usr/bin/env python\r\n"""A script."""\r\nimport os\r\n')
    assert new.index("os.environ") < min(new.index("import cupynumeric"), new.index("import numpy"))
    assert new.endswith("\thost_np.save('u', to_host(_kron(n, n)))\r\nmain()")
