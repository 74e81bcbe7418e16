"""Other inputs than a program was written for. Each is Python text, so that a script can hold it
and a report can show it."""

import itertools
from dataclasses import dataclass
from random import Random

OTHER_DTYPES = "float32 float16 longdouble int64 int16 int8 uint8 uint64 bool complex128 object >f8"
# X stands for an array, and Y for another.
OF_ARRAYS = {
    "dtype": [f"(X.real * 4).astype('{dtype}')" for dtype in OTHER_DTYPES.split()]
    + ["(X.real * 25).astype('int8')", "(X.real * 2**60).astype('int64')"]
    + ["(X / 3).astype('float32')", "X * (1 + 0.5j)"],
    "rank": ["X[..., None]", "X[None]", "np.stack([X, X + 1], -1)", "X[0]", "np.array(X.flat[0])"],
    "length": ["X[:-1]", "X[:-3]", "X[:1]", "X[..., :1]", "X[..., :-2]"]
    + [f"np.concatenate([X, X], {axis})" for axis in (0, -1)],
    "empty": ["X[:0]", "X[..., :0]"],
    "layout": ["np.asfortranarray(X)", "np.repeat(X, 2, -1)[..., ::2]", "X[::-1]", "X[..., ::-1]"],
    "read-only": ["np.broadcast_to(X, X.shape)", "np.broadcast_to(X[:1], X.shape)"],
    "self-overlap": [
        "np.lib.stride_tricks.as_strided(X.copy(), strides=(0, *X.copy().strides[1:]))",
        "np.lib.stride_tricks.as_strided(X.copy(), strides=(X.itemsize,) * X.ndim)",
    ],
    "alias": ["Y", "Y", "Y[:]", "Y[::-1]", "Y[1:]", "Y.T", "Y[0]"],
    "list": ["X.tolist()", "X.tolist()", "list(X)", "tuple(X.tolist())"],
    "subclass": ["np.ma.masked_less(X, 0)", "np.ma.masked_array(X)", "np.asmatrix(X)"],
    "pandas": ["pd.Series(X)", "pd.Series(X, range(len(X))[::-1])", "pd.DataFrame(X)"],
    "non-finite": [f"np.where(X == X.flat[2], {odd}, X)" for odd in ("np.nan", "np.inf", "-np.inf")]
    + ["np.where(X > 0, np.nan, X)"],
    "values": ["-abs(X) - 1", "X * 0", "X / 3", "X * 1e200", "X * 1e-200", "X * 1e19"],
}
SCALARS = ["0", "-3", "2**62", "10**30", "10**400", "True", "1e200", "0.1", "1j", "None", "np.nan"]
SCALARS += ["np.inf", "np.float32(0.1)", "np.float64(0.1)", "np.int8(100)", "np.uint8(3)"]
SCALARS += ["np.array(0.5)", "np.array([0.5])", "np.linspace(0, 1, n)"]
# No count is huge, since a loop may run that many times.
COUNTS = ["X + 1", "X + 4", "X - 1", "X - 3", "0", "1", "-1", "-X", "True", "float(X)"]
COUNTS += ["np.int64(X)", "np.uint8(X)", "np.array(X)"]
CONSTANTS = {"GAIN": SCALARS, "EDGE": ["0", "2", "-1", "-3", "1.0", "np.uint8(1)"]}
OTHER_SIZES = [(0, 0), (0, 5), (1, 1), (2, 3), (3, 0), (5, 2), (11, 6)]


@dataclass(frozen=True)
class Variation:
    """Assignments to make once the inputs for these sizes exist."""

    topic: str
    size: tuple[int, int]
    assignments: tuple[str, ...] = ()
    is_raising: bool = False

    def __str__(self):
        raising = ["np.seterr(all='raise')"] * self.is_raising
        return "; ".join([f"n, m = {self.size}", *self.assignments, *raising])


def arrays_among(names):
    return [name for name in names if name not in ("n", "m", "s", "log", "pair", *CONSTANTS)]


def assignments(rng: Random, topic, names):
    """Changes one of the names, or all that are arrays. Empty if none suits the topic."""
    if topic == "scalar":
        return (f"s = {rng.choice(SCALARS)}",) * ("s" in names)
    if topic == "count":
        name = rng.choice("nm")
        return (f"{name} = {rng.choice(COUNTS).replace('X', name)}",)
    if topic == "constant":
        known = [name for name in CONSTANTS if name in names]
        chosen = rng.sample(known, min(len(known), 1))
        return tuple(f"{name} = {rng.choice(CONSTANTS[name])}" for name in chosen)
    arrays, form = arrays_among(names), rng.choice(OF_ARRAYS[topic])
    if len(arrays) < 1 + (topic == "alias"):
        return ()
    if topic == "alias":
        pairs = list(itertools.permutations(arrays, 2))
        # Tables have capital letters. Two arrays of one rank get further before an exception.
        name, other = rng.choices(pairs, [1 + 4 * (a.isupper() == b.isupper()) for a, b in pairs])[
            0
        ]
        if rng.random() < 0.3:
            longer = f"{other} = np.concatenate([{other}, {other}[:1]])"
            return longer, f"{name}, {other} = {other}[1:], {other}[:-1]"
        return (f"{name} = {form.replace('Y', other)}",)
    chosen = arrays if rng.random() < 0.4 else [rng.choice(arrays)]
    return tuple(f"{name} = {form.replace('X', name)}" for name in chosen)


def variations(rng: Random, names, size):
    """Every topic, and most often those whose inputs may pass a guard."""
    found = [Variation("as written", size), Variation("errstate", size, is_raising=True)]
    found += [Variation("size", other) for other in OTHER_SIZES]
    topics = [*OF_ARRAYS, "scalar", "count", "constant"]
    often = ["dtype", "length", "layout", "alias", "non-finite", "values", "scalar", "count"]
    for topic in [*topics, *often * 3, "dtype", "constant"]:
        if made := assignments(rng, topic, names):
            found.append(Variation(topic, size, made))
    for topic in ("non-finite", "values", "values", "scalar"):
        if made := assignments(rng, topic, names):
            found.append(Variation("errstate", size, made, is_raising=True))
    for _ in range(3):
        made = sum((assignments(rng, topic, names) for topic in rng.sample(often, 2)), ())
        found.append(Variation("two at once", rng.choice([size, *OTHER_SIZES]), made))
    return list(dict.fromkeys(found))
