"""Inputs that cannot tell right from wrong must not pass, and noise must not fail what is right."""

import pytest

FIXED_POINT = """
    def relax(u, steps):
        for _ in range(steps):
            u[1:-1] = u[1:-1] + 0.25 * (u[2:] - 2 * u[1:-1] + u[:-2])
        return u

    def main():
        return relax(np.arange(9.0), 5)
"""
PURE_FIXED_POINT = """
    def step(u):
        return u + 0.25 * (np.roll(u, 1) - 2 * u + np.roll(u, -1))

    def main():
        return step(step(np.ones(9)))
"""
GRID = """
    nx, ny = 9, 9
    dx, dy = 2 / (nx - 1), 2 / (ny - 1)
    u = np.add.outer(np.arange(ny) ** 2.0, np.sin(np.arange(nx)))
    for _ in range(3):
        u[1:, 1:] -= 0.01 * ((u[1:, 1:] - u[1:, :-1]) / dx + (u[1:, 1:] - u[:-1, 1:]) / dy)
    print(u.sum())
"""
GRID_CLASS = """
    class Grid:
        def __init__(self, dx, dy):
            self.dx, self.dy = dx, dy
            self.u = np.add.outer(np.arange(5) ** 2.0, np.sin(np.arange(5)))

        def slopes(self):
            across = np.diff(self.u, axis=1) / self.dx
            down = np.diff(self.u, axis=0) / self.dy
            return across, down

    def main():
        return Grid(0.1, 0.1).slopes()
"""
FLOW = """
    def project(u, p, dt):
        p[1:-1] = np.cumsum(u[2:] - u[:-2]) / dt

    def main():
        u, p = np.zeros(12), np.zeros(12)
        for _ in range(4):
            u += 0.01
            project(u, p, 0.1)
            u[1:-1] -= 0.001 * (p[2:] - p[:-2])
        return u
"""
CALL = ("--call", "main()")
SWAP = ("/ dx", "/ DX", "/ dy", "/ dx", "/ DX", "/ dy")


@pytest.mark.parametrize(
    ("source", "edits", "run"),
    [
        (FIXED_POINT, ["0.25 *", "0.5 *"], CALL),
        (FIXED_POINT, ["u[1:-1] = u[1:-1] + 0.25 * (u[2:] - 2 * u[1:-1] + u[:-2])", "pass"], CALL),
        (PURE_FIXED_POINT, ["0.25 *", "0.5 *"], CALL),
        (GRID, SWAP, ["--run"]),
        (GRID, ["/ dy", "/ dx"], ["--run"]),
        (
            GRID.replace("dx, dy = 2 / (nx - 1), 2 / (ny - 1)", "dx = dy = 2 / nx"),
            ["/ dy", "/ dx"],
            ["--run"],
        ),
        (GRID_CLASS, ["=1) / self.dx", "=1) / self.dy", "=0) / self.dy", "=0) / self.dx"], CALL),
        (FLOW, ["        project(u, p, 0.1)\n", ""], CALL),
    ],
    ids=[
        "fixed point",
        "does nothing",
        "pure",
        "swap",
        "typo",
        "one formula",
        "attributes",
        "no pressure",
    ],
)
def test_noise_exposes_what_the_inputs_hide(verdict, pair, source, edits, run):
    result = verdict(*pair(source, *edits), *run)
    assert (result["result"], result["noise"]["result"]) == ("different", "failed")


FROZEN = "make_dataclass('H', ['dx', 'dy'], frozen=True)(0.1, 0.1)"


@pytest.mark.parametrize(
    ("value", "across", "down"),
    [
        ("0.1, 0.1", "h[0]", "h[1]"),
        ("dict(dx=0.1, dy=0.1)", "h['dx']", "h['dy']"),
        ("namedtuple('H', 'dx dy')(0.1, 0.1)", "h.dx", "h.dy"),
        (FROZEN, "h.dx", "h.dy"),
        ("dict(dx=2, dy=2)", "h['dx']", "h['dy']"),
    ],
    ids=["tuple", "dict", "named tuple", "frozen", "integers"],
)
def test_noise_reaches_spacings_however_they_are_held(verdict, pair, value, across, down):
    source = f"""
        from collections import namedtuple
        from dataclasses import make_dataclass

        def slopes(u, h):
            return np.diff(u, axis=1)[1:] / {across} + np.diff(u, axis=0)[:, 1:] / {down}
    """
    files = pair(source, across, "OTHER", down, across, "OTHER", down)
    result = verdict(*files, "--call", f"slopes(np.random.rand(5, 5), ({value}))")
    assert (result["result"], result["noise"]["result"]) == ("different", "failed")


def test_noise_exposes_swapped_parameters(verdict, pair):
    source = """
        def slopes(u, dx, dy):
            return np.diff(u, axis=1) / dx, np.diff(u, axis=0) / dy

        def main():
            dx = dy = 0.1
            return slopes(np.random.rand(4, 4), dx, dy)
    """
    assert verdict(*pair(source, "(u, dx, dy)", "(u, dy, dx)"), *CALL)["result"] == "different"
    assert verdict(*pair(source, ", dx, dy)", ", dy, dx)"), *CALL)["result"] == "identical"


def test_rounded_output_does_not_vouch_for_digits_that_it_lacks(verdict, pair):
    source = """
        def main():
            u = np.arange(4.0) * 1.0001
            print(f"total {u.sum():.2f}")

        main()
    """
    [change] = verdict(*pair(source, "1.0001", "1.0002"), "--run")["changes"]
    assert "too few digits" in change["reason"]


@pytest.mark.parametrize("source", [FIXED_POINT, PURE_FIXED_POINT], ids=["in place", "pure"])
def test_a_fixed_point_shows_nothing_without_noise(verdict, pair, source):
    files = pair(source, "0.25 *", "(1 / 4) *")
    [change] = verdict(*files, *CALL, "--no-noise")["changes"]
    assert change["result"] == "inconclusive"
    assert "is zero, NaN or empty every time" in change["reason"]
    assert verdict(*files, *CALL)["result"] == "identical"


DERIVED = """
    G = 9.81
    TWO_PI = 2 * np.pi

    class Tank:
        def __init__(self, dx, dt):
            self.dx, self.dt = dx, dt
            self.h = np.linspace(1, 2, 8)

        def step(self):
            self.h[1:] -= self.dt / self.dx * np.diff(self.h) * self.dx**0.5

    def fall(h, dx):
        dx2 = dx * dx
        total = 0.0
        count = 8.0
        out = np.zeros(len(h))
        scaled = h / (dx * dx) + dx2
        weight = 9.81 * h + G
        phase = np.sin(2 * np.pi * h)
        for i in range(len(h)):
            total += h[i]
            out[i] = h[i] if h[i] > 1.5 else 0.0
        return scaled, weight, phase, total, out, h.mean()

    def main():
        tank = Tank(0.5, 0.1)
        tank.step()
        return fall(tank.h, 0.3)
"""
LOOP = """\
    for i in range(len(h)):
        total += h[i]
        out[i] = h[i] if h[i] > 1.5 else 0.0
"""
CACHED = (
    *("= dx, dt\n", "= dx, dt\n        self.ratio = dt / dx\n"),
    *("self.dt / self.dx *", "self.ratio *"),
)
HELPER = ("def fall", "def per_area(h, s):\n    return h / (s * s)\n\ndef fall")


@pytest.mark.parametrize(
    "edits",
    [
        ["h / (dx * dx)", "h / dx2"],
        ["9.81 * h", "G * h"],
        ["(2 * np.pi * h)", "(TWO_PI * h)"],
        [LOOP, "    total = h.sum()\n    out[h > 1.5] = h[h > 1.5]\n"],
        ["h.mean()", "h.sum() / count"],
        CACHED,
        ["h / (dx * dx)", "per_area(h, dx)", *HELPER],
        ["fall(h, dx)", "fall(h, s)", "dx * dx", "s * s"],
    ],
    ids=["derived", "literal", "constant", "known start", "count", "cached", "helper", "renamed"],
)
def test_noise_keeps_related_variables_together(verdict, pair, edits):
    result = verdict(*pair(DERIVED, *edits), *CALL)
    assert result["result"] in ("identical", "close"), result


@pytest.mark.parametrize(
    ("guard", "reason"),
    [
        ("assert p[0] == p[1]", "the original failed"),
        ("p = p / np.float64(p[0] == p[1])", "stopped being finite"),
        ("while p[0] != p[1]: pass", "did not end"),
    ],
    ids=["fails", "not finite", "hangs"],
)
def test_the_trial_is_discarded_when_noise_breaks_the_original(verdict, pair, guard, reason):
    source = f"""
        p = np.full(4, 0.25)
        q = 2 * p
        {guard}
    """
    result = verdict(*pair(source, "2 * p", "p + p"), "--run", "--timeout", "4")
    assert (result["result"], result["noise"]["result"]) == ("identical", "discarded")
    assert reason in result["noise"]["explanation"]


LONG = """
    def step(u):
        u[:] = np.sin(u) + 0.5

    def main():
        u, dx, dy = np.arange(5.0), 0.1, 0.1
        total = []
        for n in range(500):
            step(u)
            u *= 1.01
            if n == 400:
                u += dx
            total.append(u.sum() / dy)
        return u, total
"""


@pytest.mark.parametrize(
    "edits",
    [("np.sin(u) + 0.5", "0.5 + np.sin(u)"), ("*= 1.01", "*= 101 / 100")],
    ids=["calls", "loop"],
)
def test_a_run_with_noise_stops_early(verdict, pair, edits):
    result = verdict(*pair(LONG, *edits), *CALL)
    assert result["result"] == "identical"
    assert "over the first 128 steps" in result["noise"]["explanation"]


def test_a_short_trial_that_settles_nothing_is_made_again_in_full(verdict, pair):
    late = verdict(*pair(LONG, "u += dx", "u += dy"), *CALL)
    assert (late["result"], late["noise"]["result"]) == ("different", "failed")
    edits = "= []", "= [0.0] * 500", "total.append(u.sum() / dy)", "total[n] = u.sum() / dy"
    preallocated = verdict(*pair(LONG, *edits), *CALL)
    assert (preallocated["result"], preallocated["noise"]["result"]) == ("identical", "passed")


SCALE = """
    def scale(x):
        return 2 * x, len(x)
"""


@pytest.mark.parametrize(
    ("argument", "expected"),
    [
        ("np.linspace(1, 2, 5) * 1e-30", "different"),
        ("np.full(5, np.nan)", "inconclusive"),
        ("np.zeros((0, 3))", "inconclusive"),
        ("np.zeros(5, int)", "inconclusive"),
    ],
    ids=["tiny", "NaN", "empty", "zeros"],
)
def test_outputs_that_say_little(verdict, pair, argument, expected):
    files = pair(SCALE, "2 * x", "3 * x")
    assert verdict(*files, "--call", f"scale({argument})")["result"] == expected


def test_a_run_that_blows_up_shows_nothing(verdict, pair):
    source = """
        u = np.sin(np.arange(20.0))
        for n in range(2000):
            u[1:-1] += 3.0 * (u[2:] - 2 * u[1:-1] + u[:-2])
        print(f"{n} steps, mean {u.mean()}")
    """
    [change] = verdict(*pair(source, "3.0 *", "4.0 *"), "--run")["changes"]
    assert change["result"] == "inconclusive"
    assert "NaN" in change["reason"]


def test_a_right_final_field_does_not_excuse_corrupted_frames(verdict, pair):
    source = """
        def main():
            u, frames = np.linspace(0, 1, 6), []
            for _ in range(4):
                u = u * 0.5 + 1
                frames.append(u)
            return u, frames
    """
    result = verdict(*pair(source, "u = u * 0.5 + 1", "u *= 0.5; u += 1"), *CALL)
    difference = result["difference"]
    assert (difference["variable"], difference["index"]) == ("the result[1][0]", "[0]")


def test_each_change_says_which_of_its_lines_ran(verdict, pair):
    source = """
        def used(x):
            if x.size > 99:
                x = x - 1
            return x * 2

        def unused(x):
            return x + 1

        def either(x):
            return x * 3 if x.size else x * 4

        def main():
            return used(np.arange(3.0)), either(np.arange(3.0))
    """
    edits = "x - 1", "x - 5", "x * 2", "2 * x", "x + 1", "x + 5", "x * 4", "x * 5"
    result = verdict(*pair(source, *edits), *CALL)
    lines = [(c["function"], c["lines_run"], c["lines_not_run"]) for c in result["changes"]]
    assert lines == [("used", [6], [5]), ("unused", [], [9]), ("either", [], [12])]
    assert {change["result"] for change in result["changes"]} == {"inconclusive"}


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("def main():\n    x = np.ones(3) * 2\nmain()\n", "nothing was compared"),
        ("import os\nx = np.frombuffer(os.urandom(32), 'u1') * 2\n", "does not repeat itself"),
        ("x = np.ones(3)\nx[x < 0] = 2\n", "no element has x < 0"),
        ("x = np.ones(3)\nif x.sum() < 2:\n    x += 1\n", "line 4 never ran"),
    ],
    ids=["no output", "unsteady", "empty mask", "untaken branch"],
)
def test_other_reasons_to_doubt(verdict, pair, source, reason):
    [change] = verdict(*pair(source, " 2", " (1 + 1)"), "--run")["changes"]
    assert reason in change["reason"]


def test_a_removed_override_must_have_run(verdict, pair):
    override = "    def area(self):\n        return 1.5\n"
    source = f"class Shape(dict):\n    sides = 4\n{override}print(Shape.sides)"
    [change] = verdict(*pair(source, override, ""), "--run")["changes"]
    assert change["reason"] == "line 5 of the original never ran"


def test_a_command_that_starts_no_python_verifies_nothing(verdict, pair):
    [change] = verdict(*pair("x = 2", "2", "3"), "--", "echo", "1.5")["changes"]
    assert "started no Python" in change["reason"]


def test_fix_keeps_a_proved_edit_and_drops_an_observed_one_that_showed_nothing(numlift, tmp_path):
    (tmp_path / "sim.py").write_text(
        "import numpy as np\n\n\n"
        "def proved(n):\n"
        "    x = np.linspace(0, 5, n)\n"
        "    for _ in range(3):\n"
        "        x[np.where(x > 9)] = 0.5\n"
        "    return x\n\n\n"
        "def observed(x):\n"
        "    for _ in range(3):\n"
        "        x[np.where(x > 8)] = 0.5\n"
        "    return x\n"
    )
    calls = "--call", "proved(6)", "--call", "observed(np.ones(4))"
    done = numlift("fix", "--in-place", "sim.py", *calls)
    text = (tmp_path / "sim.py").read_text()
    assert "x[x > 9]" in text
    assert "[proved, unverified]" in done.stdout
    assert "x[np.where(x > 8)]" in text
    assert "Tried and dropped 1 site" in done.stdout
