"""A changed line that ran has shown nothing unless its value could reach what is compared."""

import pytest

PROGRESS = """
    def main():
        u = np.arange(1.0, 4.0)
        for i in range(3):
            u = u * 2
            print("step", i)
    main()
"""
DEFAULT = """
    def scale(v, k=2):
        return v * k
    print(scale(np.arange(3.0), 5))
"""
UNREAD = """
    def main(drag=False):
        mu = 2
        v = np.arange(3.0)
        if drag:
            v = v - mu * v
        return v
    print(main())
"""
SURFACE = """
    import matplotlib.pyplot as plt
    def main():
        x, y = np.meshgrid(np.arange(3.0), np.arange(4.0))
        plt.figure().add_subplot(projection="3d").plot_surface(x, y, x * 2)
        plt.show()
    main()
"""
ANIMATION = """
    import matplotlib.pyplot as plt
    from matplotlib.animation import FuncAnimation
    def main():
        frames = [np.arange(3.0) * i * 2 for i in range(3)]
        (line,) = plt.plot(frames[0])
        movie = FuncAnimation(plt.gcf(), lambda i: line.set_ydata(frames[i]), frames=3)
        plt.show()
    main()
"""


@pytest.mark.parametrize(
    ("source", "old", "reason"),
    [
        (PROGRESS, "u * 2", "nothing that is compared depends on it"),
        (DEFAULT, "k=2", "part of line 3 never ran"),
        (UNREAD, "mu = 2", "nothing that is compared depends on it"),
    ],
)
def test_a_change_that_reaches_no_output_is_inconclusive(verdict, pair, source, old, reason):
    result = verdict(*pair(source, old, old.replace("2", "3")), "--run")
    assert result["result"] == "inconclusive"
    assert reason in result["changes"][0]["reason"]


@pytest.mark.parametrize(
    ("source", "old", "new"),
    [
        (PROGRESS.replace('"step", i', "u"), "u * 2", "u + u"),
        (DEFAULT.replace(", 5)", ")"), "k=2", "k=2.0"),
        (UNREAD.replace("False", "True"), "mu = 2", "mu = 4 / 2"),
    ],
)
def test_the_same_change_passes_once_it_does(verdict, pair, source, old, new):
    assert verdict(*pair(source, old, new), "--run")["result"] == "identical"


@pytest.mark.parametrize("source", [SURFACE, ANIMATION])
def test_what_a_window_would_show_is_compared(verdict, pair, source):
    assert verdict(*pair(source, "* 2", "* 3"), "--run")["result"] == "different"
