"""Noise gives an array its structure back, and is still noise."""

import numpy as np
import pytest
from numlift_probe.inside import structure

RANDOM = np.random.default_rng(1)
A, B = RANDOM.normal(size=(2, 6, 6))
Z = A + 1j * B
SIGNAL = RANDOM.normal(size=12)
PATH = 2 * np.eye(6) - np.eye(6, k=1) - np.eye(6, k=-1)
LINKS = np.abs(A + A.T) * (np.abs(A + A.T) > 0.8) * (1 - np.eye(6))
HILBERT = 1 / np.add.outer(np.arange(1, 9), np.arange(8))


def near(a, b):
    return np.allclose(a, b, 0, 1e-11)


CASES = {
    "symmetric": (A + A.T, lambda x: (x == x.T).all()),
    "stack": (np.array([A + A.T, B + B.T]), lambda x: (x == x.mT).all()),
    "Hermitian": (Z + Z.conj().T, lambda x: (x == x.conj().T).all()),
    "antisymmetric": (A - A.T, lambda x: (x == -x.T).all()),
    "triangular": (np.triu(A), lambda x: not np.tril(x, -1).any()),
    "tall triangular": (np.tril(A)[:, :4], lambda x: not np.triu(x, 1).any()),
    "banded": (A * (PATH != 0), lambda x: not x[PATH == 0].any()),
    "Toeplitz": (PATH / 3, lambda x: near(x, x[0, 0] / 2 * PATH)),
    "diagonal": (np.eye(6), lambda x: np.count_nonzero(x) == len(set(x.diagonal())) == 6),
    "definite": (HILBERT, lambda x: np.linalg.eigvalsh(x).min() > 0 and (x == x.T).all()),
    "low rank": (A[:, :2] @ A[:, :2].T, lambda x: np.linalg.eigvalsh(x).min() > -1e-11),
    "correlations": (np.corrcoef(A, B)[:4, :4], lambda x: near(x.diagonal(), 1) and near(x, x.T)),
    "Laplacian": (np.diag(LINKS.sum(1)) - LINKS, lambda x: near(x.sum(0), 0) and near(x, x.T)),
    "sorted": (np.sort(RANDOM.random(9000)), lambda x: (np.diff(x) >= 0).all()),
    "grid": (np.linspace(0, 1, 9), lambda x: near(np.diff(x, 2), 0) and x[0] == 0),
    "mesh": (np.mgrid[0:1:5j, 1:3:4j][1], lambda x: near(np.diff(x, 2), 0) and near(x, x[0])),
    "weights": (np.full(4, 0.25), lambda x: near(x.sum(), 1) and len(set(x)) == 4),
    "stochastic": (A**2 / (A**2).sum(1)[:, None], lambda x: near(x.sum(1), 1)),
    "directions": (A / np.linalg.norm(A, axis=0), lambda x: near(np.linalg.norm(x, axis=0), 1)),
    "orthogonal": (np.linalg.qr(A[:, :3])[0], lambda x: near(x.T @ x, np.eye(3))),
    "unitary": (np.linalg.qr(Z)[0], lambda x: near(x @ x.conj().T, np.eye(6))),
    "spectrum": (np.fft.fft(SIGNAL), lambda x: near(np.fft.ifft(x).imag, 0)),
    "2-d spectrum": (np.fft.fft2(A[:5]), lambda x: near(np.fft.ifft2(x).imag, 0)),
    "frequencies": (np.fft.fftfreq(8), lambda x: (x[1:4] == -x[:4:-1]).all()),
    "periodic": (np.append(SIGNAL, SIGNAL[0]), lambda x: x[0] == x[-1]),
    "ghosts": (np.pad(A, 1, "wrap"), lambda x: near(x[0], x[-2]) and near(x[:, 1], x[:, -1])),
    "single precision": (np.float32(A @ A.T), lambda x: (x == x.T).all()),
}


def with_noise(values):
    shares = np.random.default_rng(0).uniform(0, 1e-3, values.shape)
    noisy = np.where(values == 0, shares, values * (1 - shares)).astype(values.dtype)
    found = structure.held(values, structure.candidates(values))
    return noisy, structure.restore(values, noisy, found, 0.9995)


@pytest.mark.parametrize("name", CASES)
def test_structure_is_kept(name):
    values, has_it = CASES[name]
    noisy, kept = with_noise(values)
    assert not has_it(noisy)
    assert has_it(kept)
    assert 1e-6 < np.abs(kept - values).max() / np.abs(values).max() < 5e-3


@pytest.mark.parametrize(
    "values",
    [np.array([2.0, 0.0, 7.0, 2.0, 1.0]), np.exp(1j * SIGNAL)],
    ids=["whole numbers", "phases"],
)
def test_what_has_no_room_for_noise_gets_none(values):
    assert near(with_noise(values)[1], values)


@pytest.mark.parametrize(
    "values",
    [np.zeros((5, 5)), np.ones((5, 5)), np.pad(np.full((2, 2), 0.3), 3), np.pad(A, 1)],
    ids=["zeros", "ones", "hat", "zero boundary"],
)
def test_a_plain_field_has_no_structure_that_is_surely_meant(values):
    found = structure.held(values, structure.candidates(values))
    assert [one.phrase for one in found if not one.is_accident] == []
