import pytest


@pytest.fixture(autouse=True)
def quick_compiling(request, monkeypatch):
    """Optimising is a third of the time, and bears only on the tests of rounding."""
    if "rounded" not in request.node.name:
        monkeypatch.setenv("NUMBA_OPT", "0")
