"""What numlift's rules, recipes and probe take for granted about CuPy."""

import pytest

FACTS = {
    "NumPy does not convert its arrays": """
        try:
            np.asarray(cupy.ones(3))
        except TypeError:
            print(True)
        """,
    "a reduction gives an array": """
        total = cupy.ones(3).sum()
        print((type(total), total.ndim) == (cupy.ndarray, 0))
        """,
    "index arrays wrap": """
        print(cupy.arange(5)[cupy.array([6])].tolist() == [1])
        """,
    "an input that overlaps the output is copied": """
        values = cupy.arange(1e5)
        cupy.add(values[:-1], 0, out=values[1:])
        print(np.array_equal(values.get()[1:], np.arange(1e5 - 1)))
        """,
    "a seed repeats, and is not NumPy's": """
        draws = []
        for package in (cupy, cupy, np):
            package.random.seed(1)
            draws.append(package.random.rand(9).tolist())
        print(draws[0] == draws[1] != draws[2])
        """,
}


@pytest.mark.parametrize("fact", FACTS)
def test_it_holds(on_cupy, fact):
    assert on_cupy(f"\n        import cupy, numpy as np{FACTS[fact]}") == "True\n"
