"""The new code gets the original's clock readings."""

SEEDED = """
    import time

    def main():
        x = np.random.default_rng(time.time_ns()).random(99) * 2
        print("mean", x.mean())

    main()
"""

BY_THE_CLOCK = """
    import time

    def main():
        start, steps = time.perf_counter(), 0
        while time.perf_counter() - start < 0.02:
            time.sleep(0.001)
            steps += 1
        print(steps, np.arange(4.0) * 2, time.perf_counter() - start)

    main()
"""

POLLING = """
    import time

    def main():
        start = time.monotonic()
        waited = max([time.monotonic() - start for _ in range(2)])
        time.sleep(0.2)
        print(np.arange(4.0) * (start + waited < time.monotonic()))

    main()
"""


def test_a_seed_from_the_clock_is_the_same_on_both_sides(verdict, pair):
    assert verdict(*pair(SEEDED, " 2", " (1 + 1)"), "--run")["result"] == "identical"


def test_a_loop_that_ends_by_the_clock_makes_as_many_passes(verdict, pair):
    result = verdict(*pair(BY_THE_CLOCK, "* 2", "* (1 + 1)"), "--run")
    assert (result["result"], result["left_out"]) == ("identical", [])


def test_polling_more_often_leaves_later_readings_alone(verdict, pair):
    assert verdict(*pair(POLLING, "range(2)", "range(5)"), "--run")["result"] != "different"
