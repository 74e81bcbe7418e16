"""Each output's tolerance is how far the original moves by itself."""

import re

import pytest

RUN = ("--run",)
QUICK = ("--run", "--no-noise")

SOLVE = """
    def solve(a, b):
        return np.linalg.inv(a) @ b

    rng = np.random.default_rng(4)
    a, b = rng.normal(size=(30, 30)) + 9 * np.eye(30), rng.normal(size=30)
    x = solve(a, b)
    rest = a @ x - b
    print(f"residual {np.abs(rest).max():.3e}")
    np.savetxt("rest.txt", rest)
    np.save("rest.npy", rest)
"""

FIELD = """
    def flux(a, b, x):
        return a * x - b * x

    a, b, x = np.random.default_rng(0).normal(size=(3, 200_000)).astype(np.{dtype})
    y = flux(a, b, x)
"""

PENDULUM = """
    def force(angle, speed, t):
        return 1.2 * np.cos(t * 2 / 3) - 0.5 * (speed + 2 * np.sin(angle) * 1.1)

    angle, speed, turns = 0.2, 0.0, 0
    for step in range(9000):
        speed += 0.1 * force(angle, speed, step * 0.1)
        angle += 0.1 * speed
        turns += speed > 0
    print(turns, angle)
"""
REGROUPED = "0.5 * (speed + 2 * np.sin(angle) * 1.1)", "speed / 2 - 1.1 * np.sin(angle) / 3 * 3"

LOGISTIC = """
    def orbit(x):
        path = []
        for _ in range(400):
            x = 3.9 * x * (1 - x)
            path.append(x)
        return np.array(path)

    path = orbit(0.3)
    print((path > 0.5).sum())
"""


def test_a_residual_gets_room(verdict, pair):
    found = verdict(*pair(SOLVE, "np.linalg.inv(a) @ b", "np.linalg.solve(a, b)"), *RUN)
    assert (found["result"], found["noise"]["result"]) == ("close", "passed")
    assert "rest, which is as small as its rounding errors" in found["left_out"]


def test_a_residual_gets_no_more_than_rounding_takes(verdict, pair):
    found = verdict(*pair(SOLVE, "inv(a) @ b", "solve(a, b) * (1 + 5e-13) + 1e-11 * b[0]"), *QUICK)
    assert found["result"] == "different"
    assert "--rtol" not in found["explanation"] and "--atol" not in found["explanation"]


def test_a_residual_may_be_all_that_is_printed(verdict, pair):
    source = """
        def main():
            x = np.random.default_rng(1).normal(size=5000) * 1e6
            print("drift", sum(x - x.mean()))
        main()
    """
    assert verdict(*pair(source, "sum(", "np.sum("), *QUICK)["result"] != "different"


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_cancellation_in_plain_arithmetic_gets_room(verdict, pair, dtype):
    files = pair(FIELD.format(dtype=dtype), "a * x - b * x", "(a - b) * x")
    assert verdict(*files, *RUN)["result"] == "close"


def test_what_cancelled_exactly_gets_room(verdict, pair):
    source = """
        u = np.abs(np.arange(-99.0, 99)) * 3
        curvature = (u[2:] - 2 * u[1:-1] + u[:-2]) / 0.7
    """
    edit = "(u[2:] - 2 * u[1:-1] + u[:-2]) / 0.7", "u[2:] / 0.7 - u[1:-1] / 0.35 + u[:-2] / 0.7"
    assert verdict(*pair(source, *edit), *QUICK)["result"] == "close"


@pytest.mark.parametrize("shown", ["y = rates(x)", "print(*rates(x))"])
def test_a_small_exact_component_gets_none(verdict, pair, shown):
    source = f"""
        x = np.linspace(1, 2, 40)
        rates = lambda x: np.append(np.arange(1, 40) / 7, 2e-17) * x
        {shown}
    """
    found = verdict(*pair(source, "2e-17", "5e-17"), *QUICK)
    assert found["result"] == "different"
    assert float(found["difference"]["after"]) == pytest.approx(1e-16)


@pytest.mark.parametrize(("shift", "is_needed"), [("+ 1", False), ("- 5 / 3", True)])
def test_rounding_is_tried_only_if_an_element_needs_it(numlift, pair, shift, is_needed):
    files = pair(f"y = np.arange(1.0, 99.0) / 3 {shift}", "99.0) / 3", "99.0) * (1 / 3)")
    done = numlift("verify", *files, *QUICK)
    assert (done.returncode, "with other rounding" in done.stderr) == (0, is_needed)


def test_sums_in_any_order_widen_the_tolerance(verdict, pair):
    source = """
        import os
        terms = np.random.default_rng(0).normal(size=(300, 400))
        terms -= terms.mean(0)
        order = np.random.default_rng(list(os.urandom(8))).permutation(300)
        totals = 2 * terms[order].sum(0)
        del order
        print(totals[0])
    """
    found = verdict(*pair(source, "2 * terms[order].sum(0)", "terms[order].sum(0) * 2"), *QUICK)
    assert found["result"] == "close"


def test_a_chaotic_program_is_judged_call_by_call(verdict, pair):
    found = verdict(*pair(PENDULUM, *REGROUPED), *RUN)
    assert found["result"] == "close"
    assert "each call was given the inputs" in found["explanation"]


def test_chaos_hides_no_late_mistake(verdict, pair):
    late = REGROUPED[0], REGROUPED[1] + " + 1e-7 * (t > 800)"
    found = verdict(*pair(PENDULUM, *late), *QUICK)
    assert found["result"] == "different"
    assert re.fullmatch(r"in call 8\d\d\d of force\(\)", found["difference"]["context"])


def test_a_chaotic_state_may_be_changed_in_place(verdict, pair):
    source = """
        class Ring:
            def __init__(self):
                self.x, self.sum = np.linspace(0.1, 0.9, 50), 0.0
            def step(self):
                self.x[:] = 3.9 * self.x * (1 - self.x)
                self.sum += self.x[3]
        ring = Ring()
        for _ in range(300):
            ring.step()
    """
    files = pair(source, "3.9 * self.x * (1 - self.x)", "3.9 * (self.x - self.x**2)")
    assert verdict(*files, *QUICK)["result"] == "close"


def test_chaos_within_one_call_is_inconclusive(verdict, pair):
    found = verdict(*pair(LOGISTIC, "3.9 * x * (1 - x)", "3.9 * (x - x * x)"), *RUN)
    assert found["result"] == "inconclusive"
    assert "rounding alone moves it as far" in found["changes"][0]["reason"]


def test_a_chaotic_path_that_starts_wrong_is_different(verdict, pair):
    assert verdict(*pair(LOGISTIC, "3.9 *", "3.9001 *"), *QUICK)["result"] == "different"


MODES = """
    def modes(a):
        return np.linalg.eigh(a)[1]

    a = np.cov(np.random.default_rng(2).normal(size=(6, 40)))
    v = modes(a)
    print(np.round({shown}, 8))
"""


@pytest.mark.parametrize(
    ("shown", "factor", "result"),
    [
        ("np.diag(v.T @ a @ v)", "[1, -1, 1, -1, -1, 1]", "inconclusive"),
        ("v.sum()", "[1, -1, 1, -1, -1, 1]", "different"),
        ("1.5", "[1, -1.01, 1, 1, 1, 1]", "different"),
    ],
)
def test_eigenvectors_may_have_either_sign(verdict, pair, shown, factor, result):
    files = pair(MODES.format(shown=shown), "(a)[1]", f"(a)[1] * {factor}")
    assert verdict(*files, *QUICK)["result"] == result


@pytest.mark.parametrize(
    ("written", "edit", "result"),
    [
        ("y", "* (1 / 3)", "close"),
        ("(y * 5)", "* (1 / 3)", "inconclusive"),
        ("(y * 5)", "/ 3.01", "different"),
    ],
)
def test_a_file_of_bare_numbers(verdict, pair, written, edit, result):
    source = f"""
        y = np.random.default_rng(0).random(50) / 3
        {written}.tofile("y.bin")
    """
    assert verdict(*pair(source, "/ 3", edit), *RUN)["result"] == result


@pytest.mark.parametrize("shown", ["total", "float(total)", "f'{total:.9g}'"])
def test_a_printed_float32_is_judged_as_one(verdict, pair, shown):
    source = f"""
        x = np.float32([1.0345678, 2.5])
        def main():
            total = x[0]
            print({shown})
        main()
    """
    found = verdict(*pair(source, "= x[0]", "= x[0] * np.float32(1.0000003)"), *QUICK)
    assert found["result"] == "close"
    assert ", 3 ULP" in found["explanation"]


@pytest.mark.parametrize(
    ("data", "old", "new"),
    [
        (
            "np.float32(101325 + 5 * np.sin(np.arange(30.0)))",
            "x - 101325 - 0.05",
            "x - 101325 + 0.05",
        ),
        ("1.7e9 + 0.0137 * np.arange(12.0) ** 2", "x[1:] - x[:-1]", "x[1:] - x[:-1] + 1e-4"),
    ],
    ids=["pressures", "time stamps"],
)
def test_an_offset_that_cancels_hides_no_mistake(verdict, pair, data, old, new):
    found = verdict(*pair(f"x = {data}\ny = {old}", old, new), *QUICK)
    assert found["result"] in ("inconclusive", "different")


def test_rounding_where_the_original_is_exact_is_not_blamed(verdict, pair):
    direct = "((p[:, None] - p) ** 2).sum(-1)"
    source = f"p = np.random.default_rng(1).normal(size=(30, 3))\nsquares = {direct}"
    by_products = "(p * p).sum(1)[:, None] + (p * p).sum(1) - 2 * p @ p.T"
    assert verdict(*pair(source, direct, by_products), *QUICK)["result"] != "different"
