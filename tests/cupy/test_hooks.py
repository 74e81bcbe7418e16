"""The probe's hooks on the real CuPy."""

from tests.conftest import ROOT

PROGRAM = """
    import types
    import cupy
    from numlift_probe.inside import draws, work

    a = cupy.ones(10)
    one = a[0]
    work.watch_cupy(cupy)
    syncs = "float(one)", "bool(one)", "one.item()", "a.tolist()", "str(a)", "cupy.asnumpy(a)"
    operations = "a + a", "2 * a", "a < 1", "a.sum()", "work.cupy_callee(cupy.sin)(a)"
    for kind, texts in ("syncs", syncs), ("operations", operations):
        for text in texts:
            work.counts.clear()
            eval(text)
            del work.counts["allocations"], work.counts["allocated_bytes"]
            assert work.counts == {kind: 1}, (text, work.counts)

    work.counts.clear()
    cupy.empty(100)
    assert work.counts == {"allocations": 1, "allocated_bytes": 800}, work.counts

    draws._watch_cupy(types.SimpleNamespace(), cupy.random)
    for method in cupy.random.Generator.standard_normal, cupy.random.RandomState.rand:
        assert method.__code__.co_filename.endswith("patching.py")
    """


def test_the_hooks_fit_the_real_cupy(on_cupy):
    on_cupy(PROGRAM, cwd=ROOT / "verify/probe")
