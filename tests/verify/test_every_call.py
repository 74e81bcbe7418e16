"""Calls that are too many to save are still compared, and a wrong one is named."""

import pytest

ROUNDING = ("/ 3", "* (1 / 3)")
LOOP = """
    x = np.linspace(1.0, 2.0, 64)

    class Model:
        def __init__(self):
            self.u, self.tiny, self.steps = x.copy(), np.array([1.0, 1e-20]), 0

    def step(model, t):
        model.u = (x + t) / 3
        model.tiny[1] = 1e-20 * t
        model.steps = t
        return np.asfortranarray(x.reshape(8, 8) * t)

    def main():
        model = Model()
        for t in range(1, 30_001):
            step(model, t)
    main()
"""


@pytest.mark.parametrize(
    ("old", "new", "variable"),
    [
        ("8) * t", "8) * t + 1e-4 * (t == 23_456) * np.eye(8)", "the result"),
        ("8) * t", "8) * (np.nan if t == 23_456 else t)", "the result"),
        ("(x + t)", "(x[::-1] + t if t == 23_456 else x + t)", "model.u"),
        ("1e-20 * t", "1e-20 * t * (1 + (t == 23_456))", "model.tiny"),
        ("steps = t", "steps = t + (t == 23_456)", "model.steps"),
    ],
)
def test_one_wrong_call_among_many_that_round_otherwise(verdict, pair, old, new, variable):
    difference = verdict(*pair(LOOP, old, new, *ROUNDING), "--run")["difference"]
    assert difference["context"].endswith("call 23456 of step()")
    assert difference["variable"] == variable


def test_rounding_alone_takes_no_more_runs(numlift, pair, tmp_path):
    done = numlift("verify", *pair(LOOP, *ROUNDING), "--run", "--no-noise")
    assert done.stdout.splitlines()[-3].startswith("close")
    assert "30,000 calls" in done.stdout
    assert "save more" not in done.stderr


def test_rounding_in_one_late_call_is_not_identical(verdict, pair):
    source = LOOP.replace("(x + t) / 3", "(x + t) / 7 if t == 23_456 else (x + t) / 3")
    files = pair(source, "/ 7", "* (1 / 7)")
    assert verdict(*files, "--run", "--no-noise")["result"] == "close"


def test_the_first_wrong_call_is_named_and_not_one_that_inherits_it(verdict, pair):
    source = """
        def step(u, t):
            return u + 1.0
        u = np.zeros(3, "f4")
        for t in range(1, 1001):
            u = step(u, t)
    """
    difference = verdict(*pair(source, "+ 1.0", "+ 1.0 + (t == 703)"), "--run")["difference"]
    assert difference["context"] == "in call 703 of step()"


def test_a_wrong_call_stands_out_from_results_that_are_all_rounding(verdict, pair):
    source = """
        def defect(t):
            return (t + 0.1) / 3 - t / 3 - 0.1 / 3 if t > 5000 else 1.0
        print(sum(defect(t) for t in range(1, 9000)))
    """
    files = pair(source, "0.1) / 3", "0.1) * (1 / 3) + 1e-3 * (t == 7777)")
    assert verdict(*files, "--run")["difference"]["context"] == "in call 7777 of defect()"


def test_a_new_attribute_hides_no_wrong_call(verdict, pair):
    edits = "model.steps = t", "model.steps, model.last = t + (t == 23_456), x / t"
    assert verdict(*pair(LOOP, *edits), "--run")["difference"]["variable"] == "model.steps"


YIELDS = """
    def frames():
        for t in range(1, 3001):
            yield np.arange(4.0) * t / 3
    def main():
        for _ in frames():
            pass
    main()
"""
POOL = """
    import concurrent.futures as futures
    def work(t):
        return np.arange(4.0) * t / 3
    if __name__ == "__main__":
        with futures.EXECUTOR(2) as pool:
            for _ in pool.map(work, range(1, 3001), chunksize=100):
                pass
"""
PLOTS = """
    import matplotlib.pyplot as plt
    (line,) = plt.plot(np.arange(4.0))
    for t in range(2576, 2778):
        line.set_ydata(np.arange(4.0) * t / 3)
        plt.pause(0.1)
"""


@pytest.mark.parametrize(
    ("source", "context"),
    [
        (YIELDS, "in step 2777 of frames()"),
        (POOL.replace("EXECUTOR", "ProcessPoolExecutor"), "in a call of work()"),
        (POOL.replace("EXECUTOR", "ThreadPoolExecutor"), "in a call of work()"),
        (PLOTS, "in plot 202"),
    ],
)
def test_late_yields_workers_and_plots(verdict, pair, source, context):
    files = pair(source, "t / 3", "(t + (t == 2777)) * (1 / 3)")
    assert verdict(*files, "--run")["difference"]["context"] == context


def test_a_huge_argument_is_read_only_as_time_allows(verdict, pair):
    source = """
        def look_up(table, t):
            return table[0, t] / 3
        def main():
            table = np.broadcast_to(np.arange(1.0, 5001.0), (1000, 5000)).copy()
            for t in range(5000):
                look_up(table, t)
        main()
    """
    files = pair(source, "0, t]", "0, t + (t == 4321)]")
    assert verdict(*files, "--run")["difference"]["context"] == "in call 4322 of look_up()"
    explanation = verdict(*pair(source, "/ 3", "/ 3.0"), "--run", "--no-noise")["explanation"]
    assert "of table was compared after only some calls" in explanation
