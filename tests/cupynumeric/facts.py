"""What numlift counts on in cuPyNumeric, as docs/port.md states it. Prints each fact that no
longer holds, and then how many were tried."""

import operator
from functools import partial

import cupynumeric as cn
import numpy as np
from cupynumeric._thunk.deferred import DeferredArray
from cupynumeric.runtime import Runtime, runtime
from legate.core import get_legate_runtime

NAN = float("nan")
FACTS = []
fact = FACTS.append


def raises(kind, action):
    try:
        action()
    except kind:
        return True
    return False


def equal(array, values):
    return np.array_equal(np.array(array), values, equal_nan=True)


def table():
    return cn.arange(16.0).reshape(4, 4).copy()


def is_view(make):
    array = table()
    make(array)[...] = -1.0
    return bool((array == -1.0).any())


def calls_of(owner, name, action):
    original, calls = getattr(owner, name), []
    setattr(owner, name, lambda *args, **kwargs: calls.append(1) or original(*args, **kwargs))
    action()
    setattr(owner, name, original)
    return len(calls)


@fact
def the_later_of_two_flags_holds():
    assert len(get_legate_runtime().machine) == 4


@fact
def a_missing_name_does_not_fall_back():
    names = ("std", "interp", "intersect1d", "vectorize", "ascontiguousarray", "save", "errstate")
    assert not any(hasattr(cn, name) for name in names)
    assert not any(hasattr(cn.random, n) for n in ("standard_normal", "choice", "shuffle"))
    assert not any(hasattr(cn.add, name) for name in ("at", "accumulate"))
    assert not hasattr(cn.linalg, "det")
    assert raises(NotImplementedError, lambda: np.std(table()))


@fact
def steps_orders_masks_and_a_seventh_axis_are_refused():
    a = table()
    assert raises(NotImplementedError, lambda: a[::2])
    assert raises(NotImplementedError, lambda: a[::-1])
    assert raises(TypeError, lambda: cn.zeros(3, order="F"))
    assert raises(TypeError, lambda: cn.asarray(a, order="C"))
    assert equal(a.ravel(order="F"), np.array(a).ravel(order="F"))
    assert raises(NotImplementedError, lambda: cn.add(a, a, out=a, where=a > 1))
    assert raises(IndexError, lambda: cn.zeros((1,) * 7))
    assert raises(ValueError, lambda: a[9, 0])


@fact
def a_real_reshape_copies():
    assert not any(map(is_view, (cn.ravel, cn.flip, cn.diag, lambda a: a.reshape(2, 8))))
    assert all(map(is_view, (cn.transpose, lambda a: a[1:], lambda a: a.reshape(4, 1, 4))))


@fact
def elements_and_reductions_are_arrays_with_no_axes():
    a = table()
    assert all((type(x), x.shape) == (cn.ndarray, ()) for x in (a[0, 0], a.sum()))
    assert hasattr(a, "__dlpack__") and not hasattr(a, "__cuda_array_interface__")


@fact
def nan_comes_only_from_the_first_operand_and_reductions_skip_it():
    a, b = cn.array([NAN, 1.0]), cn.array([1.0, NAN])
    for extreme in (cn.maximum, cn.minimum, cn.fmax, cn.fmin):
        assert equal(extreme(a, b), [NAN, 1.0])
    assert equal(a.max(), 1.0) and equal(b.min(), 1.0) and equal(a.argmax(), 1)


@fact
def a_python_float_widens_where():
    single = cn.ones(4, dtype="float32")
    assert (single * 0.5).dtype == "float32"
    assert cn.where(single > 0, single, 0.0).dtype == "float64"


@fact
def shifted_and_broadcast_overlap_is_safe():
    for statement in ("a[1:] += a[:-1]", "a[:-1] = a[1:]", "a -= a[0]", "a[0] = a[:, 1]"):
        scopes = {"a": table()}, {"a": np.arange(16.0).reshape(4, 4)}
        for scope in scopes:
            exec(statement, scope)
        assert equal(scopes[0]["a"], scopes[1]["a"]), statement


@fact
def a_transposed_store_and_a_reduction_into_its_input_are_wrong():
    a, b = table(), table()
    a[:] = a.T
    assert not equal(a, np.array(table()).T)
    cn.sum(b, axis=0, out=b[0])
    assert not equal(b[0], np.array(table()).sum(axis=0))


@fact
def updates_in_place_allocate_nothing():
    a, b = table(), table()
    assert calls_of(Runtime, "create_deferred_thunk", lambda: a + b) == 1
    assert calls_of(Runtime, "create_deferred_thunk", lambda: cn.add(a, b, out=a)) == 0
    assert calls_of(Runtime, "create_deferred_thunk", lambda: operator.iadd(a, b)) == 0


@fact
def every_read_by_the_host_passes_one_method():
    one = table().sum()
    for read in (float, int, bool, str, np.array, cn.ndarray.item, cn.ndarray.tolist):
        assert calls_of(DeferredArray, "__numpy_array__", partial(read, one)) >= 1, read
    assert calls_of(DeferredArray, "__numpy_array__", (table() * one).sum) == 0


@fact
def only_a_generator_with_a_nonzero_seed_repeats():
    def repeats(draw):
        return equal(draw(), np.array(draw()))

    assert repeats(lambda: cn.random.default_rng(7).random(8))
    assert not repeats(lambda: cn.random.default_rng(0).random(8))
    assert not repeats(lambda: cn.random.seed(7) or cn.random.rand(8))


@fact
def there_is_no_fft_on_a_cpu():
    assert runtime.num_gpus or raises(NotImplementedError, lambda: cn.fft.fft(table()))


for check in FACTS:
    try:
        check()
    except AssertionError as error:
        print(check.__name__, "at line", error.__traceback__.tb_next.tb_lineno, error)
print(len(FACTS), "tried")
