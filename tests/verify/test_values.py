"""What counts as the same, and how a difference is explained."""

import shlex

import pytest

CALL = ("--call", "main()")
RETURNS = """
    from dataclasses import dataclass

    @dataclass
    class State:
        u: object

    x = np.linspace(1, 2, 600)

    def main():
        return VALUE
"""


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("0.25", "np.array(np.float64(0.25))", "identical"),
        ("3", "3.0", "different"),
        ("x / 3", "x * (1 / 3)", "close"),
        ("x", "x * (1 + 1e-9)", "different"),
        ("x.astype('f4') / 3", "x.astype('f4') * np.float32(1 / 3)", "close"),
        ("x.astype('>f8')", "(x + 1).astype('>f8')", "different"),
        ("x.astype('f4')", "x.astype('f4').astype('f8')", "different"),
        ("x", "x[None]", "different"),
        ("np.r_[x, np.nan]", "np.r_[x, np.inf]", "different"),
        ("np.r_[1e12, x]", "np.r_[1e12, x + 1e-6]", "different"),
        ("np.array([2**62])", "np.array([2**62 + 1])", "different"),
        ("np.array(['ab', 'cd'])", "np.array(['ab', 'ce'])", "different"),
        ("{'a': [State(x)]}", "{'a': [State(x[::-1])]}", "different"),
        ("np.ma.masked_less(x, 1.5)", "np.ma.masked_less(x, 1.4)", "different"),
    ],
)
def test_values(verdict, pair, old, new, expected):
    files = pair(RETURNS.replace("VALUE", old), f"return {old}", f"return {new}")
    assert verdict(*files, *CALL, "--no-noise")["result"] == expected


def test_the_first_difference_is_explained_and_can_be_reproduced(verdict, pair):
    source = """
        class Rod:
            def __init__(self):
                self.u = np.zeros((4, 5))

            def heat(self, n):
                self.u[1:, 2:] += 1.0
                self.n = n

        def main():
            rod = Rod()
            for n in range(5):
                rod.heat(n)
            return rod.u
    """
    difference = verdict(*pair(source, "+= 1.0", "+= 1.0 + (n == 2)"), *CALL)["difference"]
    command = shlex.split(difference.pop("reproduce"))
    errors = [point["error"] for point in difference.pop("growth")["points"]]
    assert [error > 0 for error in errors] == [False, False, True, True, True]
    assert difference == {
        "place": "new.py:8",
        "context": "after call 3 of Rod.heat()",
        "variable": "self.u",
        "index": "[1, 2]",
        "before": "3.0",
        "after": "4.0",
        "differing": 9,
        "elements": 20,
    }
    assert command[:2] == ["numlift", "verify"]
    assert verdict(*command[2:])["difference"]["context"] == difference["context"]


def test_an_inner_call_explains_but_does_not_decide(verdict, pair):
    source = """
        def half(x):
            return x / 2

        def main():
            return half(np.arange(4.0)) + 1
    """
    moved = verdict(*pair(source, "x / 2", "x / 2 + 1", ") + 1", ")"), *CALL)
    assert moved["result"] == "identical"
    wrong = verdict(*pair(source, "x / 2", "x / 3", ") + 1", ") + 1.0"), *CALL)
    assert "it may start at new.py:4: in inner call 1 of half()" in wrong["explanation"]


def test_a_generator_s_steps_are_compared(verdict, pair):
    source = """
        def frames(u):
            for n in range(4):
                yield u * n

        def main():
            for _ in frames(np.ones(3)):
                pass
    """
    difference = verdict(*pair(source, "u * n", "u * n * n"), *CALL)["difference"]
    assert difference["context"] == "in step 3 of frames()"


def test_a_function_may_be_wrapped_differently(verdict, pair):
    source = """
        @np.vectorize
        def ramp(x):
            return max(x, 0.0)

        def main():
            return ramp(np.linspace(-1, 1, 5))
    """
    files = pair(source, "@np.vectorize\n", "", "max(x", "np.maximum(x")
    assert verdict(*files, *CALL)["result"] == "identical"


def test_rounding_may_send_an_optimiser_down_another_path(verdict, pair):
    source = """
        from scipy.optimize import minimize

        def cost(x):
            return ((x - 1) ** 2).sum() / 3 + np.sin(x[0])

        def main():
            return minimize(cost, np.zeros(3)).fun
    """
    assert verdict(*pair(source, "/ 3", "* (1 / 3)"), *CALL)["result"] == "close"
    assert verdict(*pair(source, "/ 3", "* 0.3333"), *CALL)["result"] == "different"


@pytest.mark.parametrize(
    ("copy", "ending", "outcome"),
    [
        ("old = u.copy()", "", "identical"),
        ("old[:] = u", "", "identical"),
        ("old = u.copy()", "v = old", "different"),
    ],
)
def test_a_dropped_temporary_may_keep_its_placeholder(verdict, pair, copy, ending, outcome):
    source = f"""
        u, old = np.linspace(0, 1, 9) ** 2, np.ones(9)
        for n in range(2):
            old = u * 2
            u += old
        for n in range(3):
            {copy}
            u[1:] = old[1:] - 0.3 * old[:-1]
        {ending}
    """
    edits = f"{copy}\n    ", "", "old[1:] - 0.3 * old", "u[1:] - 0.3 * u"
    result = verdict(*pair(source, *edits), "--run", "--no-noise")
    assert result["result"] == outcome
    assert ("old is a temporary" in result["explanation"]) == (not ending)


def test_a_script_s_temporaries_may_change(verdict, pair):
    source = """
        u = np.linspace(0, 1, 9)
        for n in range(3):
            high = np.where(u > 0.3)
            u[high] *= 0.9
    """
    result = verdict(*pair(source, "np.where(u > 0.3)", "u > 0.3"), "--run")
    assert result["result"] == "identical"
    assert "high is a temporary" in result["explanation"]


SOLVER = """
    def main():
        x, passes = np.zeros(3), 0
        while np.abs(np.cos(x) - x).max() > 1e-6:
            x = np.cos(x)
            passes += 1
        return x
"""


def test_extra_passes_are_counted_and_a_tolerance_may_accept_them(verdict, pair):
    files = pair(SOLVER, "while ", "while passes % 25 or ")
    result = verdict(*files, *CALL)
    [loop] = result["cost"]["passes"]
    assert (result["result"], loop["before"], loop["after"]) == ("different", 34, 50)
    assert "with 16 extra loop passes" in result["explanation"]
    assert "--rtol" not in result["explanation"]
    accepted = verdict(*files, *CALL, "--rtol", "1e-5")
    assert (accepted["result"], accepted["noise"]["result"]) == ("close", "not run")


def test_repeats_give_a_spread_and_memory_is_measured(verdict, pair):
    files = pair("def main():\n    return np.ones(10).sum()", "(10)", "(20_000_000)[:10]")
    cost = verdict(*files, *CALL, "--repeat", "3")["cost"]
    for side in (cost["before"], cost["after"]):
        assert side["runs"] == 3
        assert side["fastest"] <= side["seconds"] <= side["slowest"]
    assert cost["after"]["peak_bytes"] - cost["before"]["peak_bytes"] == pytest.approx(160e6, 0.1)
    assert cost["measured_on"] == "CPU"


def test_snapshots_are_capped(verdict, pair):
    source = "def main():\n    return np.arange(1e6) / 3"
    [change] = verdict(*pair(source, "/ 3", "* (1 / 3)"), *CALL, "--max-snapshots", "5")["changes"]
    assert change["result"] == "inconclusive"
    assert "raise --max-snapshots" in change["reason"]
    same = verdict(*pair(source, "/ 3", "/ 3.0"), *CALL, "--max-snapshots", "5")
    assert same["result"] == "identical"


def test_a_variable_that_holds_the_globals_does_not_lead_to_the_probe(verdict, pair):
    source = "names = {'builtins': vars(__import__('builtins'))}\nprint(np.arange(3.0) * 2)\n"
    files = pair(source, "print(np.arange(3.0) * 2)", "a = np.arange(3.0)\nprint(a + a)")
    assert verdict(*files, "--run", "--no-noise")["result"] == "identical"
