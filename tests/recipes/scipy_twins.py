"""A call of each function in rewrite/library/scipy_twins.c, read from its tables."""

import re

from tests.conftest import ROOT

ROW = re.compile(r'\{\{"(scipy[\w. ]+)",\s*((?:"[\w ]+"\s*)+),')
OPERANDS = """\
import numpy as np
from scipy import fft, fftpack, linalg, ndimage, signal, sparse, special
from scipy.sparse.linalg import cg
m = np.asarray(np.arange(36.0).reshape(6, 6) ** 1.5 % 7 / 8 + 0.05)
v, k, q = m[1].copy(), m[:3, :3].copy(), m @ m.T + np.eye(6)
s = sparse.diags([-1.0, 3.0, -1.0], [-1, 0, 1], shape=(6, 6))
result = []
"""
ARGUMENTS = {
    "fftfreq rfftfreq": "6, 0.5",
    "solve": "q, v",
    "inv det eigvalsh expm": "q",
    "convolve correlate convolve2d correlate2d fftconvolve oaconvolve": "m, k",
    "convolve1d correlate1d": "m, [1.0, 2.0, 4.0], 0",
    "gaussian_filter gaussian_filter1d gaussian_laplace gaussian_gradient_magnitude": "m, 0.8",
    "uniform_filter median_filter maximum_filter minimum_filter medfilt medfilt2d": "m, 3",
    "uniform_filter1d maximum_filter1d minimum_filter1d": "m, 3",
    "binary_erosion binary_dilation binary_opening binary_closing": "m > 0.2",
    "map_coordinates": "m, 5 * m[:2], order=1",
    "shift zoom rotate": "m, 1.5",
    "circulant": "v",
    "toeplitz hankel": "v, k[0]",
    "gammainc gammaincc beta betaln binom xlogy xlog1py rel_entr kl_div": "m, v",
}
HELPER_CALLS = [
    *(
        f"signal.{name}({operands})"
        for name in ("convolve", "correlate")
        for operands in (
            "v, k[0]",
            "v[:2], 1j * v, 'same'",
            "v[:4], v, 'valid', 'fft'",
            "m, k, mode='same'",
            "np.arange(5), [1, 2]",
            "np.append(v, np.nan), [0.0, 1.0]",
        )
    ),
    "linalg.solve_triangular(q, v, lower=True)",
    "linalg.solve_triangular(q, 1j * m, 'T')",
    "cg(s, v)[0]",
    "cg(s, v, rtol=0.05)[0]",
    "cg(s, 1j * v, v, maxiter=2)[0]",
    "cg(s, v, maxiter=2)[1]",
    "cg(s, s @ np.ones(6), x0=np.ones(6))[0]",
]
# Their vectors may have either sign.
PARTS = {"eigh": "(q)[0]", "svd": "(m)[1]"}


def calls(table):
    text = (ROOT / "rewrite/library/scipy_twins.c").read_text()
    rows = text.partition(f"}} {table}[]")[2].partition("};")[0]
    arguments = {name: given for names, given in ARGUMENTS.items() for name in names.split()}
    return [
        f"{module.removeprefix('scipy.')}.{name}" + PARTS.get(name, f"({arguments.get(name, 'm')})")
        for modules, names in ROW.findall(rows)
        for module in modules.split()
        for name in names.replace('"', " ").split()
    ]


def program(lines):
    return OPERANDS + "".join(f"result.append({line})\n" for line in lines)
