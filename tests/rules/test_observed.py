"""What a RUN adds to the findings, and what it takes away."""

import json

PROGRAM = """\
import numpy as np


def double(values):
    for i in range(len(values)):
        values[i] *= 2


def clear(table):
    for i in range(50):
        table[i, 0] = 0


class Box:
    def grow(self):
        for step in range(5):
            self.size = self.size * 2


for function, argument in {double: np.ones(50), clear: {}}.items():
    function(argument)
box = Box()
vars(box).update(size=np.ones(50))
box.grow()
"""


def test_a_run_shows_what_is_an_array(numlift, tmp_path):
    (tmp_path / "sim.py").write_text(PROGRAM)

    def findings(*run):
        done = numlift("check", "--format", "json", "sim.py", *run)
        return {(f["code"], f["line"], f["observed"]) for f in json.loads(done.stdout)["findings"]}

    assert findings() == {("R101", 10, False)}
    assert findings("--run") == {("R101", 5, True), ("R202", 17, True)}


def test_a_run_shows_that_a_loop_works_on_a_few_numbers(numlift, tmp_path):
    (tmp_path / "sim.py").write_text(
        "import json\n"
        "import numpy as np\n"
        "few, many = (np.ones(json.loads(size)) for size in ('6', '600'))\n"
        "for step in range(50):\n"
        "    few = np.tanh(few)\n"
        "for step in range(50):\n"
        "    many = np.tanh(many)\n"
    )

    def small_loops(*run):
        done = numlift("check", "--format", "json", "sim.py", *run)
        return [f["line"] for f in json.loads(done.stdout)["findings"] if f["code"] == "N104"]

    assert small_loops() == []
    assert small_loops("--run") == [4]
