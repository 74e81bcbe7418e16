"""Results that are held in closures, in libraries' objects and in figures."""

import pytest

HOLDERS = """
    import functools, logging, threading
    import networkx as nx
    from scipy import interpolate, sparse, spatial, stats
    from scipy.sparse.linalg import splu

    x = np.exp(np.arange(6.0))

    def scale(u, by):
        return u * by

    def hold(y):
        graph = nx.Graph([(0, 1, {"weight": y[1]})])
        spline = interpolate.CubicSpline(np.arange(6), y)
        return {
            "closure": lambda u: y * u,
            "default": lambda u, by=y: by * u,
            "partial": functools.partial(scale, by=y),
            "method": spline.derivative,
            "array method": y.dot,
            "polynomial": np.poly1d(y),
            "graph": graph,
            "tree": spatial.KDTree(y[:, None]),
            "rotation": spatial.transform.Rotation.from_rotvec(y[:3]),
            "distribution": stats.norm(y[0]),
            "factors": splu(sparse.diags(y).tocsc()),
            "machinery": [logging.getLogger("a"), threading.Lock(), open(__file__)],
        }

    def make():
        return hold(x / 3)[KIND]
"""


@pytest.mark.parametrize(
    "kind", ["closure", "default", "partial", "method", "array method", "polynomial", "graph"]
)
def test_what_an_object_holds_is_compared(verdict, pair, kind):
    files = pair(HOLDERS.replace("KIND", repr(kind)), "x / 3", "x / 4")
    assert verdict(*files, "--call", "make()")["result"] == "different"


def test_rounding_caches_and_machinery_are_not_blamed(verdict, pair):
    used = (
        "held = hold(x * (1 / 3))\n    held['graph'].edges, held['graph'].degree\n    return held"
    )
    files = pair(HOLDERS.replace("[KIND]", ""), "return hold(x / 3)", used)
    assert verdict(*files, "--call", "make()", "--no-noise")["result"] == "close"


def test_a_changed_closure_may_keep_other_values(verdict, pair):
    source = """
        def make(nu):
            c = nu * 2
            def rhs(u):
                return c * u
            return rhs
        rhs = make(0.3)
        print(rhs(np.arange(3.0)))
    """
    files = pair(source, "nu * 2", "nu", "c * u", "2 * c * u")
    assert verdict(*files, "--run")["result"] == "identical"


def test_what_cannot_be_looked_into_vouches_for_nothing(verdict, pair):
    source = """
        def make():
            return iter(np.arange(1.0, 4.0) * 2)
    """
    assert verdict(*pair(source, "* 2", "* 3"), "--call", "make()")["result"] == "inconclusive"


FIGURE = """
    import matplotlib.pyplot as plt
    from matplotlib.figure import Figure
    x = np.array([1.0, 2.0, 5.0, 7.0, 10.0, 14.5])
    def draw(y):
        DRAWING
    draw(x / 3)
    print(x)
"""


@pytest.mark.parametrize(
    "drawing",
    [
        "plt.plot(y)",
        "plt.fill_between(x, y); plt.close()",
        "plt.tricontour(x, x**2, y, levels=[1.0])",
        "Figure().subplots().stairs(y)",
        "plt.bar(x, x, tick_label=[f'{value:.1f}' for value in y])",
        "plt.plot(x, x); plt.xticks(y[2:], minor=True)",
        "plt.plot(x); plt.savefig('a.png'); plt.title(f'{y[0]:.2f}')",
        "plt.gca().inset_axes((0, 0, 0.5, 0.5)).scatter(x, x, y); plt.plot(x)",
    ],
)
def test_a_figure_that_is_never_shown_is_compared(verdict, pair, drawing):
    result = verdict(*pair(FIGURE.replace("DRAWING", drawing), "x / 3", "x / 4"), "--run")
    assert result["difference"]["context"] == "in unshown plot 1"


def test_every_kind_of_artist_may_differ_by_rounding(verdict, pair):
    drawing = """z = np.outer(y, x)
        for kind in "plot bar fill fill_between errorbar scatter stem hexbin hist2d".split():
            getattr(plt.gca(), kind)(x, y)
        for kind in "imshow pcolormesh contourf boxplot violinplot eventplot".split():
            getattr(plt.gca(), kind)(z)
        plt.pie(y), plt.quiver(z, z), plt.annotate("a", (y[0], 1), (1, 1), arrowprops={})
        plt.figure().add_subplot(projection="3d").plot_surface(z, z.T, z)"""
    files = pair(FIGURE.replace("DRAWING", drawing), "x / 3", "x * (1 / 3)")
    assert verdict(*files, "--run", "--no-noise")["result"] == "close"


def test_a_figure_that_is_no_longer_drawn_is_missed(verdict, pair):
    files = pair(FIGURE.replace("DRAWING", "plt.plot(y)"), "plt.plot(y)", "pass")
    assert verdict(*files, "--run")["difference"]["variable"] == "the number of unshown plots"


def test_closing_a_saved_figure_is_no_difference(verdict, pair):
    drawing = "for k in range(2): plt.figure(); plt.plot(y * k); plt.savefig(f'{k}.png'); pass"
    files = pair(FIGURE.replace("DRAWING", drawing), "pass", "plt.close()")
    assert verdict(*files, "--run", "--no-noise")["result"] == "identical"
