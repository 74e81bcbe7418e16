"""Gate 4: work that does not suit an array runtime, and its look-alikes."""

import textwrap

import pytest

from tests.check.support import JACOBI, NUMPY, gate

MISFITS = {
    "nearest tags by similarity": (
        "cuML",
        """
        from sklearn.metrics.pairwise import cosine_similarity
        def tag(features, known, labels: np.ndarray):
            alike, tags = cosine_similarity(features, known), []
            for i in range(alike.shape[0]):
                top = np.argsort(alike[i])[-5:]
                votes = np.bincount(labels[top], alike[i, top])
                tags.append(votes.argmax())
            return tags
        """,
    ),
    "scoring a model class by class": (
        "cuML",
        """
        from sklearn.svm import LinearSVC
        def recall(truth, guess, classes):
            for c in range(classes):
                found = np.sum((truth == c) & (guess == c))
                missed = np.sum((truth == c) & (guess != c))
                yield found / (found + missed)
        def main(x, y):
            return list(recall(y, LinearSVC().fit(x, y).predict(x), 10))
        """,
    ),
    "sparse features for a model": (
        "cuML",
        """
        import scipy.sparse as sp
        from sklearn.svm import LinearSVC
        def train(sentences, y):
            rows = []
            for words in sentences:
                counts = np.bincount(np.array([hash(word) % 999 for word in words]))
                counts = np.log1p(counts)
                rows.append(counts / np.linalg.norm(counts))
            return LinearSVC().fit(sp.csr_matrix(rows), y)
        """,
    ),
    "conjugate gradients": (
        "cupyx.scipy.sparse",
        """
        import scipy.sparse as sp
        def solve(A, b: np.ndarray):
            x, r, p = np.zeros_like(b), b.copy(), b.copy()
            for _ in range(100):
                Ap = A @ p
                alpha = r.dot(r) / p.dot(Ap)
                x += alpha * p
                r -= alpha * Ap
            return x
        def main(n):
            solve(sp.diags([1, -2, 1], [-1, 0, 1], (n, n)).tocsr(), np.ones(n))
        """,
    ),
    "networkx": (
        "cuGraph",
        """
        import networkx as nx
        def central(edges):
            ranks = nx.pagerank(nx.Graph(edges))
            return np.array(list(ranks.values())).max()
        """,
    ),
    "breadth-first search": (
        "cuGraph",
        """
        from collections import deque
        def depths(neighbours, n):
            depth, queue = np.full(n, -1), deque([0])
            while queue:
                node = queue.popleft()
                for other in neighbours[node]:
                    if depth[other] < 0:
                        depth[other] = depth[node] + 1
                        queue.append(other)
        """,
    ),
    "torch": (
        "framework's own",
        """
        import torch
        def train(data):
            x = torch.from_numpy(np.asarray(data))
            model = torch.nn.Linear(8, 1)
            for _ in range(10):
                model(x).sum().backward()
        """,
    ),
    "word counts": (
        "cuDF",
        """
        import re
        def lengths(lines):
            found = []
            for line in lines:
                line = re.sub("[^a-z ]", "", line.lower())
                found += [len(word) for word in line.split()]
            return np.bincount(found)
        """,
    ),
    "a filter": (
        "Numba",
        """
        def smooth(x: np.ndarray, a):
            y = np.zeros_like(x)
            for i in range(1, len(x)):
                y[i] = a * y[i - 1] + (1 - a) * x[i]
            return y
        """,
    ),
    "a carried number": (
        "Numba",
        """
        def orbit(r, n):
            out, x = np.empty(n), 0.5
            for i in range(n):
                x = r * x * (1 - x)
                out[i] = x
            return out
        """,
    ),
}

SUITED = {
    "scaled input for dense algebra": """
        from sklearn.preprocessing import StandardScaler
        def gram(raw):
            x = StandardScaler().fit_transform(raw)
            return np.exp(-np.dot(x.T, x))
        """,
    "time steps from a model's prediction": """
        from sklearn.linear_model import Ridge
        def evolve(x, y):
            u = np.asarray(Ridge().fit(x, y).predict(x))
            for _ in range(100):
                u += 0.1 * np.sin(u)
                u *= 0.99
        """,
    "steps over whole rows": """
        def paths(steps, n, shocks: np.ndarray):
            s = np.ones((steps, n))
            for t in range(1, steps):
                s[t] = s[t - 1] * np.exp(shocks[t])
        """,
    "a running total": """
        def totals(x: np.ndarray):
            y = np.zeros(len(x))
            for i in range(1, len(x)):
                y[i] = y[i - 1] + x[i]
        """,
    "an upwind difference of the old field": """
        def step(u: np.ndarray, old: np.ndarray):
            for i in range(1, len(u)):
                u[i] = old[i] - 0.5 * (old[i] - old[i - 1])
        """,
    "reading numbers from text": """
        def load(lines):
            rows = []
            for line in lines:
                line = line.strip()
                if not line.startswith("#"):
                    rows.append([float(word) for word in line.split()])
            return np.array(rows) ** 2
        """,
    "a heap of intervals to refine": """
        import heapq
        def refine(f, heap, x: np.ndarray):
            while heap:
                _, a, b = heapq.heappop(heap)
                for part in ((a, (a + b) / 2), ((a + b) / 2, b)):
                    heapq.heappush(heap, (np.sum(f(x * part[0])), *part))
        """,
    "the standard library's arrays": "import array\nx = np.sqrt(array.array('d', [1]))\n",
    "a fit after the solver": JACOBI
    + "from sklearn.decomposition import PCA\nprint(PCA(2).fit(plate))\n",
    "a sparse builder for a dense matrix": """
        from scipy.sparse import diags
        def evolve(n):
            A = diags([1, -2, 1], [-1, 0, 1], (n, n)).toarray()
            u = np.ones(n)
            for _ in range(100):
                u += A @ u
        """,
}


@pytest.mark.parametrize("name", MISFITS)
def test_fails_and_names_a_better_tool(check, name):
    tool, source = MISFITS[name]
    result = check(NUMPY + textwrap.dedent(source))
    assert (gate(result, 4)["status"], result["verdict"]) == ("fail", "NOT RECOMMENDED")
    assert tool in gate(result, 4)["reason"]
    assert any(tool in step["purpose"] for step in result["next"])


@pytest.mark.parametrize("name", SUITED)
def test_passes(check, name):
    assert gate(check(NUMPY + textwrap.dedent(SUITED[name])), 4)["status"] == "pass"


def test_a_packages_text_tools_do_not_outweigh_its_kernels(check):
    tool = "def tidy(lines):\n    for line in lines:\n" + "        line = line.strip()\n" * 20
    assert gate(check({"heat.py": JACOBI, "tool.py": tool}), 4)["status"] == "pass"
