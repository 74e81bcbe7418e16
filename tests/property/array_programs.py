"""Random time loops over whole arrays, with the patterns of the other recipes and their traps."""

import re
from random import Random

from tests.property.programs import DTYPES, SCALARS, Computation, array, indented

# X, Y and Z stand for arrays, V for an expression and OP for an operator.
IN_LOOP = [
    ["X = X OP V"],
    ["X = X OP V"],
    ["X = V OP X"],
    ["X = (X OP Y) OP V"],
    ["X[:] = V"],
    ["X[1:] = Y[1:] OP Z[:-1]"],
    ["X += V"],
    ["X, Y = Y, X"],
    ["X = Y"],
    ["X = Y[::-1]"],
    ["old = X.copy()", "X[1:] = old[1:] OP old[:-1]"],
    ["old = X.copy()", "Y[:] = V", "Z = Z + old"],
    ["new = X.copy()", "new[1:-1] = X[2:] OP X[:-2]", "X = new"],
    ["new = np.zeros_like(X)", "new[1:] = Y[:-1]", "X = new"],
    ["new = np.empty(n)", "new[:] = V", "X = X OP new"],
    ["work = np.zeros(n)", "work[::2] += X[::2]", "Y = Y OP work"],
    ["work = np.full(n, s)", "work *= X", "log.append(work)"],
    ["work = np.ones(step + 1)", "X[: step + 1] *= work.sum()"],
    ["idx = np.nonzero(X > s)", "Y[idx] = 0"],
    ["idx = np.where(X > 0)", "X = X OP Y", "Z[idx] = X[idx]"],
    ["hot = X > 0", "idx = np.flatnonzero(hot)", "hot[:1] = False", "Y[idx] *= 2"],
    ["X[np.nonzero(Y)] = 1"],
    ["log.append(X)"],
    ["log.append(X.copy())"],
    ["log.append(X[1:])"],
    ["grown = np.append(grown, X.sum())"],
    ["grown = np.append(grown, X)"],
    ["grown = np.concatenate([grown, X[:step]])"],
    ["pile = np.vstack([pile, X])"],
    ["pile = np.vstack((pile, V))", "X *= 2"],
    ["flat = T.reshape(-1)", "X = X OP flat[:n]"],
    ["flat = T.reshape(-1)", "flat[:1] += 1"],
    ["column = X.reshape(n, 1)", "T = T OP column"],
    ["T = T OP T.T.reshape(n, m)"],
    ["T = T OP s"],
    ["T = T * 0.5", "T.ravel()[:1] = step"],
    ["copy = T.copy()", "copy[1:] = T[:-1]", "T = copy"],
    ["total = total + sum(X)"],
    ["total = total + max(X) - min(Y)"],
    ["if any(X > 1) or all(Y):", "    total = total + 1"],
    ["X = X OP sum(T.T)"],
    ["for row in T:", "    total += row"],
    ["for item in X:", "    total += item"],
    ["X = np.vectorize(ramp)(Y)"],
    ["X = np.vectorize(limiter)(Y, Z)"],
    ["X = np.vectorize(lambda e: e if e > 0 else 0)(Y)"],
    ["log.append(np.array([np.fft.fft(row) for row in T]))"],
    ["log.append([np.linalg.det(block) for block in S])"],
    ["for k in range(n):", "    X[k] = np.linalg.det(S[k])"],
    ["for k in range(n):", "    T[k, :2] = np.linalg.solve(S[k], T[k, 1:3])"],
    ["for k in range(1, n):", "    X[k] = Y[k] OP Z[k - 1]"],
    ["last = float(np.abs(X).sum())"],
    ["X *= 2", "last = MEASURE"],
    ["X = np.vectorize(lambda e, f: FORMULA)(Y, V)"],
    ["log.append(np.vectorize(lambda e, f: FORMULA, otypes=[float])(T, V))"],
    ["log.append(np.stack([EACH(block) for block in S]))"],
    ["log.append(np.array([np.linalg.solve(A, b) for A, b in zip(S, SIDES)]))"],
    ["found = []", "for block in S:", "    found.append(EACH(block))", "log.append(found)"],
    ["for k in range(n):", "    S[k] = EACH(S[k])"],
    [
        "W = np.zeros((n, 2))",
        "for k, A in enumerate(S):",
        "    W[k], S[k] = PAIR(A)",
        "X = W[:, 0]",
    ],
]
# What each of these words stands for.
CHOICES = {
    "MEASURE": [
        "float(X.max()) * 2",
        "(X - Y).mean().item()",
        "float(np.linalg.norm(X[1:]) / s)",
        "float(np.sqrt(X @ X))",
        "float(np.sum(X**2 * s))",
    ],
    "FORMULA": [
        "e if e > f else f",
        "1 if 0 < e <= f else -1",
        "e / f",
        "e**2 if not e < 0 or f > 1 else s * f",
        "math.sqrt(e) + abs(f)",
        "0 if e == f else GAIN * e",
    ],
    "EACH": [f"np.linalg.{name}" for name in ("inv", "pinv", "det", "cholesky", "eigvalsh")]
    + [f"np.fft.{name}" for name in ("fft", "rfft", "irfft", "fft2", "irfft2")],
    "SIDES": ["S", "S[::-1]", "corner"],
    "PAIR": ["np.linalg.eigh", "np.linalg.qr", "np.linalg.slogdet"],
}
BEFORE_LOOP = [
    "X = Y",
    "X = Y.copy()",
    "X = np.asarray(Y)",
    "log.append(X)",
    "X = Y * 1",
    "seen = X[1:]",
]
VALUES = ["X", "X", "s", "0.5", "2", "s * X", "X * Y", "X[::-1]", "np.abs(X)", "(X > 0)", "X.sum()"]
VALUES += ["GAIN"]
STARTS = {
    "grown": ["np.array([])", "np.zeros(1, np.int64)", "x[:2]"],
    "pile": ["np.empty((0, n))", "x", "np.zeros((1, n), np.float32)"],
    "total": ["0", "0.0", "s"],
    "last": ["0.0"],
    "seen": ["0"],
    "corner": ["T[:, :2]"],
}


def filled(rng, lines):
    text = re.sub("|".join(CHOICES), lambda word: rng.choice(CHOICES[word[0]]), "\n".join(lines))
    text = re.sub(r"\bV\b", lambda _: rng.choice(VALUES), text)
    names = {hole: rng.choice("xyz") for hole in "XYZ"}
    text = re.sub(r"\b[XYZ]\b", lambda hole: names[hole[0]], text)
    return re.sub(r"\bOP\b", lambda _: rng.choice("++-*"), text).split("\n")


def generate(rng: Random):
    passes = []
    for _ in range(rng.randint(1, 3)):
        lines = filled(rng, rng.choice(IN_LOOP))
        passes += ["if step % 2:", *indented(lines)] if rng.random() < 0.1 else lines
    body = [
        line for _ in range(rng.randint(0, 2)) for line in filled(rng, [rng.choice(BEFORE_LOOP)])
    ]
    body += [f"for step in range({rng.choice(['3', '20', 'm', 'm - 3'])}):", *indented(passes)]
    kept = [name for name in STARTS if re.search(rf"\b{name}\b", "\n".join(body))]
    body = [f"{name} = {rng.choice(STARTS[name])}" for name in kept] + body

    shared = rng.choice(DTYPES) if rng.random() < 0.7 else None
    inputs = {name: array(rng, "n", dtype=shared) for name in "xyz"}
    if rng.random() < 0.15:
        inputs["z"] = rng.choice(["x", "x[::-1]", "y[:]", "x[:1]", "x.tolist()"])
    others = {"s": rng.choice(SCALARS), "log": "[]", "T": array(rng, "n", "m", dtype=shared)}
    others["S"] = f"{array(rng, 'n', '2', '2', dtype=shared)} + 9 * np.eye(2)"
    text = "\n".join(body)
    inputs |= {name: value for name, value in others.items() if re.search(rf"\b{name}\b", text)}
    results = kept + [name for name in inputs if name in "xyzT" and rng.random() < 0.7]
    return Computation(inputs, body, results)
