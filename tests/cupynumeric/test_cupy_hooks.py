"""The probe's hooks on the real CuPy. With no GPU each call fails, but only after it was seen."""

from tests.conftest import ROOT

PROGRAM = """
    import contextlib, types
    import cupy
    from numlift_probe.inside import draws, work

    work.watch_cupy(cupy)
    nowhere = cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(4096, 80, None, 0), 0)
    a = cupy.ndarray(10, memptr=nowhere)
    one = a[0]
    syncs = "float(one)", "bool(one)", "one.item()", "a.tolist()", "str(a)", "cupy.asnumpy(a)"
    operations = "a + a", "2 * a", "a < 1", "a.sum()", "work.cupy_callee(cupy.sin)(a)"
    for kind, texts in ("syncs", syncs), ("operations", operations):
        for text in texts:
            work.counts.clear()
            with contextlib.suppress(cupy.cuda.runtime.CUDARuntimeError):
                eval(text)
            assert work.counts == {kind: 1}, (text, work.counts)

    draws._watch_cupy(types.SimpleNamespace(), cupy.random)
    for method in cupy.random.Generator.standard_normal, cupy.random.RandomState.rand:
        assert method.__code__.co_filename.endswith("patching.py")
    """


def test_the_hooks_fit_the_real_cupy(on_cupynumeric):
    settings = {"CUDA_VISIBLE_DEVICES": "", "PYTHONDONTWRITEBYTECODE": "1"}
    on_cupynumeric(PROGRAM, cwd=ROOT / "verify/probe", env=settings)
