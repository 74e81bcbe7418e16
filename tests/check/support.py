import json
from pathlib import Path

PROGRAMS = Path(__file__).parents[2] / "fixtures" / "check"
JACOBI = (PROGRAMS / "jacobi.py").read_text()
PRICER = (PROGRAMS / "option_pricer.py").read_text()
TAGGER = (PROGRAMS / "tagger.py").read_text()
NUMPY = "import numpy as np\n"


def gate(result, number):
    return result["gates"][number - 1]


def codes(result):
    return [finding["code"] for finding in result["findings"]]


def element_loops(count):
    """That many functions, each with one hot blocker."""
    return NUMPY + "".join(
        f"def scale{i}(a: np.ndarray, b: np.ndarray):\n"
        "    for i in range(len(a)):\n"
        "        a[i] = 2 * b[i]\n"
        for i in range(count)
    )


def notebook(*sources):
    cells = [
        {"cell_type": "code", "metadata": {}, "outputs": [], "source": text.splitlines(True)}
        for text in sources
    ]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=1)
