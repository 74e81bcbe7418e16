"""A change passes only if a mistake in it would have shown, and otherwise says what is lacking."""

import pytest

CALL = ("--call", "main()")
FUNCTION = """
    def f(u, c, k):
        {}
        return u

    def main():
        u, c = np.sin(np.arange(1.0, 9.0)), np.linspace({}, 2, 8)
        return f(u, c, {})
"""
UPWIND = "u = np.where(c > 0, c * u, c * np.roll(u, 1))"


def reason_for(verdict, pair, statement, *edits, low=1, k=0.0):
    result = verdict(*pair(FUNCTION.format(statement, low, k), *edits), *CALL, "--no-noise")
    [change] = result["changes"]
    assert change["result"] != "different"
    return change["reason"]


@pytest.mark.parametrize(
    ("statement", "old", "new", "advice"),
    [
        (UPWIND, "u, 1", "u, -1", "no element has c <= 0"),
        (UPWIND, UPWIND, "u = c * np.where(c > 0, u, u)", "no element has c <= 0"),
        (UPWIND, "c > 0", "c[::-1] > 0", "no element has c[::-1] <= 0"),
        (UPWIND, "c > 0", "c >= 0", "no element has c == 0"),
        (UPWIND, "c > 0", "c > 0.5", "no element comes near the threshold"),
        ("u = np.clip(u, -5, 2)", "5, 2", "5, 1", "no element reaches the bound `1`"),
        ("u = np.clip(u, 0.25, 9)", "clip(u, 0.25, 9", "maximum(u, 0.25", "reaches the bound `9`"),
        ("u = np.clip(u, 0.25, 9)", "25, 9", "25, None", "reaches the bound `9`"),
        ("u = u + k * c**2", "c**2", "c**3", "`k * c**3` is zero, NaN or empty"),
        ("u = u + k * c", "u + k", "u - k", "is zero, NaN or empty"),
        ("u[c < 0] = 4.0", "4.0", "5.0", "no element has c < 0"),
        ("u = u * np.ones(8)[3]", "[3]", "[4]", "does not depend on it"),
        ("lost = u * 2", "u * 2", "u * 3", "nothing that is compared depends on it"),
        ("u = u + k * c", " + k * c", "", "`k * c` on line 4 of the original"),
        ("u = np.minimum(u, 3.0)", "u = np.minimum(u, 3.0)", "pass", "reaches the bound `3.0`"),
    ],
)
def test_what_the_inputs_leave_untried_is_named(verdict, pair, statement, old, new, advice):
    assert advice in reason_for(verdict, pair, statement, old, new)


@pytest.mark.parametrize(
    ("statement", "old", "new"),
    [
        (UPWIND, "u, 1", "u, -7"),
        (UPWIND, "c > 0", "0 < c"),
        ("u = np.clip(u, -5, 0.25)", "0.25", "1 / 4"),
        ("u = np.clip(u, 0.25, np.inf)", "clip(u, 0.25, np.inf", "maximum(u, 0.25"),
        ("u = u + k * c**2", "c**2", "(c * c)"),
        ("u = u[1:] * c[:-1]", "c[:-1]", "c[:7]"),
        ("u = np.einsum('i,i->i', u, c)", "u, c)\n", "u, c, optimize=True)\n"),
        ("u = np.argsort(u * 2), np.any(c > 1)", "u * 2), np.any(c > 1", "u + u), np.any(1 < c"),
        ("u = u * c", "u = u * c", "v = np.empty_like(u); np.multiply(u, c, out=v); u = v"),
        ("unused = u * 2; u = u + c", "unused = u * 2; u = u + c", "u = c + u"),
    ],
)
def test_inputs_that_try_it_let_it_pass(verdict, pair, statement, old, new):
    assert reason_for(verdict, pair, statement, old, new, low=-2, k=0.5) is None


def test_a_disturbance_does_not_leak_through_an_alias(verdict, pair):
    """`c` is compared after the call, so writing to it would show."""
    statement = "u = np.where(u < 9, u, 2 * u)"
    assert "no element has u >= 9" in reason_for(verdict, pair, statement, "2 * u", "c")


def test_a_crash_is_no_evidence(verdict, pair):
    statement = "lost = u.reshape(2, 4)"
    assert "nothing that is compared" in reason_for(verdict, pair, statement, "2, 4", "4, 2")


def test_a_removed_call_that_did_nothing_is_not_passed(verdict, pair):
    source = """
        def limit(u):
            u[u > 9] = 9

        def main():
            u = np.arange(4.0)
            limit(u)
            return u
    """
    [change] = verdict(*pair(source, "    limit(u)\n", ""), *CALL)["changes"]
    assert "`limit(u)` on line 8 of the original does nothing" in change["reason"]


def test_clocks_and_ids_are_no_evidence(verdict, pair):
    source = """
        import os, time

        def main():
            start = time.perf_counter()
            lost = np.arange(4.0) * 2
            print("took", time.perf_counter() - start, "in", os.getpid())
            print(np.ones(3))

        main()
    """
    [change] = verdict(*pair(source, "* 2", "* 3"), "--run")["changes"]
    assert "nothing that is compared depends on it" in change["reason"]


SAVED = """
    import os

    def main():
        u = np.sin(np.arange(1.0, 9.0))
        with open("log.txt", "x") as log:
            for _ in range(3):
                u = np.where(u < {}, u * 0.5, u + 2)
                log.write("step\\n")
        {}

    main()
"""


@pytest.mark.parametrize(
    "saving",
    ["np.save('u.npy', u)", "np.save('draft.npy', u); os.rename('draft.npy', 'u.npy')"],
    ids=["in a copy", "in a whole run"],
)
@pytest.mark.parametrize(("limit", "expected"), [(0.3, "identical"), (9, "inconclusive")])
def test_a_written_file_is_evidence(verdict, pair, saving, limit, expected):
    files = pair(SAVED.format(limit, saving), "u * 0.5, u + 2", "u / 2, 2 + u")
    assert verdict(*files, "--run", "--no-noise")["result"] == expected


@pytest.mark.parametrize("pool", ["ThreadPoolExecutor", "ProcessPoolExecutor"])
@pytest.mark.parametrize(("limit", "expected"), [(1.5, "identical"), (9, "inconclusive")])
def test_code_that_only_workers_run_is_tried(verdict, pair, pool, limit, expected):
    source = f"""
        from concurrent.futures import {pool}

        def work(u):
            return np.where(u < {limit}, u, u * 2)

        if __name__ == "__main__":
            with {pool}(2) as pool:
                print(list(pool.map(work, [np.arange(1.0, 4.0) + i / 4 for i in range(3)])))
    """
    assert verdict(*pair(source, "u * 2", "u + u"), "--run", "--no-noise")["result"] == expected


def test_a_value_that_only_ends_a_loop_is_tried(verdict, pair):
    source = """
        def main():
            u = np.arange(1.0, 5.0)
            while True:
                v = 0.5 * u + 1
                change = np.sqrt(np.sum((v - u) ** 2))
                u = v
                if change < 1e-6:
                    return u
    """
    files = pair(source, "np.sqrt(np.sum((v - u) ** 2))", "np.linalg.norm(v - u)")
    assert verdict(*files, *CALL)["result"] == "identical"


@pytest.mark.parametrize("shown", ["", ".tolist()", ".astype(float)"])
def test_a_float32_s_last_digit_vouches_for_no_constant(verdict, pair, shown):
    program = f"""
        def f(x):
            return (x - 1e-7 * x * x){shown}

        print(f(np.linspace(1, 2, 70, dtype=np.float32)))
    """
    result = verdict(*pair(program, "1e-7", "1e-6"), "--no-noise", "--", "python", "old.py")
    assert result["result"] == "inconclusive"
