"""Random loops of the kinds that only RR-compile takes."""

from random import Random

from tests.property.programs import SCALARS, Computation, array, indented

NUMBERS = ["i", "s", "a[i]", "b[i - 1]", "0", "1", "0.5", "total", "P[i][1]", "GAIN"]
LIBRARY = [
    "np.vstack((a, b))[1, i]",
    "np.hstack((a, X))[-1]",
    "np.column_stack((a, b)).sum(axis=1)[i]",
    "np.concatenate((P, P), axis=1)[i, m]",
    "np.diag(P)[1]",
    "np.diag(a)[i, i]",
    "P.max(axis=1)[i]",
    "np.argmin(P, 0)[1]",
    "np.argsort(b)[0]",
    "np.searchsorted(np.cumsum(abs(a)), X)",
    "np.isclose(a[i], X, atol=0.3) * 2.0",
    "np.allclose(a, b, 1, 1)",
    "np.linalg.norm(a - b, np.inf)",
    "np.flip(a)[i]",
    "a.tolist()[i]",
    "copy.copy(b)[i]",
    "sum([a, b])[i]",
    "sum(map(lambda x: x * X, a))",
    "min(range(n), key=lambda k: abs(b[k] - X))",
    "max(a, key=lambda x: -x)",
    "round(X / 8, 2)",
    "math.factorial(i)",
    "np.array([[x, X * 1.0] for x in a])[i, 1]",
    "np.random.binomial(200, 0.4) + np.random.poisson(30)",
    "np.random.beta(0.5, i + 0.5)",
    "np.random.choice(a, 2, replace=False)[1]",
    "random.sample(range(n), 2)[1]",
]
# For each kind: what comes before the loop, statements for its body, and results. X is a number.
KINDS = [
    (
        ["v = 0", "v = 1.5", "v = [1] * n", "v = np.arange(n)", "v = a", "v = list(b)"],
        [
            "v = v + a * X",
            "v = v * b / 2",
            "v *= a",
            "v = smooth(a, v)",
            "v[0] = X",
            "for j in range(i + EDGE): v = v - b",
            "kept.append(v)",
            "a[i] = v[i]",
        ],
        "v",
    ),
    (
        ["x, y = 0, 1", "x, y = s, 0.5"],
        ["x, y = x + 0.5, y * s", "x = X", "kept.append(np.array([x, y]))", "y /= 2"],
        "x, y",
    ),
    (
        [
            "u, w = [0] * n, [1] * n; first = u",
            "u, w = list(a), a.tolist(); first = w",
            "u = w = first = [0.5] * n",
        ],
        [
            "u, w = w, u",
            "u, w = w, u",
            "w[i] = u[i - 1] + X",
            "u = w",
            "u = w[:]",
            "w = [x / 2 for x in u]",
            "u.append(X)",
            "total += u[i]",
        ],
        "u, w, first",
    ),
    (
        [
            "G = [[0.5] * m for _ in a]; H = P.tolist(); first = G",
            "G = [[1] * m] * n; H = [[2] * m for _ in a]; first = G[0]",
        ],
        [
            "G, H = H, G",
            "G[i][1] = H[i - 1][0] + X",
            "G = [[x + 1 for x in row] for row in G]",
            "G = [row[:] for row in H]",
            "G = [row for row in H]",
            "G[i] = G[0][:]",
            "H.append([G[0][0]] * m)",
            "total += G[i][0]",
        ],
        "G, H, first",
    ),
    (
        [
            "D = E = {k: k % 3 for k in range(n, -2, -1)}",
            "D = {k: 0.5 for k in range(n)}; E = {k: k * s for k in range(-1, n)}",
        ],
        [
            "D[i] += X",
            "D[i] = E[i - 1] / 2",
            "D[i + EDGE] = X",
            "total += E.get(i * 2, 0)",
            "total += max(D.values()) + (i + 2 in D)",
            "for k in D: a[k % n] += E[k]",
            "for k, x in E.items(): total = total / 2 + x * k",
        ],
        "list(D.items()), list(E.items())",
    ),
    (
        ["p, q = 'gattaca' * 2, 'at-' * m"],
        [
            "total += p[i] == q[-i]",
            "total += alike(p[i], q[i + EDGE])",
            "total += alike(q[i], 'a') + (p[i] in 'ac')",
            "p, q = q, p",
            "q = q[1:]",
        ],
        "p, q",
    ),
    (
        ["A = np.asmatrix(P[:2, :2] / 2); B = A.T * 0.5; C = np.eye(2)"],
        [
            "A[1, 0] = A[0, 1] * X",
            "A = A * B / 4 + C",
            "B = (C * B - A.T).copy()",
            "C += A",
            "C = C + A",
            "A -= X * B",
            "kept.append(A + 1)",
            "total += np.dot(A, C)[1, 1]",
        ],
        "A, B, C",
    ),
    ([""], [f"total += {call}" for call in LIBRARY] + [f"b[i] = {c}" for c in LIBRARY], "0"),
]


def statement(rng: Random, forms):
    head, colon, rest = rng.choice(forms).partition(": ")
    lines = [f"{head}:", f"    {rest}"] if head.startswith("for") else [head + colon + rest]
    lines = [line.replace("X", rng.choice(NUMBERS)) for line in lines]
    test = rng.choice(["i > 0", "i % 2", "a[i] > 0", "i == 0"])
    return [f"if {test}:", *indented(lines)] if rng.random() < 0.15 else lines


def generate(rng: Random):
    kinds = rng.sample([*KINDS, KINDS[0], KINDS[-1]], rng.choice([1, 1, 2]))
    before = ["total = 0", "kept = []"]
    before += [line for starts, _, _ in kinds for line in rng.choice(starts).split("; ") if line]
    parts = [statement(rng, forms) for _, forms, _ in kinds for _ in range(rng.randint(1, 3))]
    if rng.random() < 0.25:
        parts.append(
            [f"if b[i] > {rng.choice([0, 1])}:", f"    {rng.choice(['break', 'continue'])}"]
        )
    rng.shuffle(parts)
    body = [line for part in parts for line in part]
    loop = ["for i in range(n):", *indented(body)]
    if rng.random() < 0.2:
        loop = ["i = -1", "while i < n - 1:", *indented(["i += 1", *body])]
    if rng.random() < 0.2:
        loop = ["for _ in range(m - 3):", *indented(loop)]
    inputs = {"a": array(rng, "n"), "b": array(rng, "n"), "P": array(rng, "n", "m")}
    results = ["total", "kept", *(results for _, _, results in kinds)]
    return Computation({**inputs, "s": rng.choice(SCALARS)}, before + loop, results)
