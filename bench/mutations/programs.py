"""The public programs, and how each is shrunk and run. Their code is read from local clones."""

import ast
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import dedent

DRIVER = "main.py"


@dataclass(frozen=True)
class Program:
    name: str
    repository: str  # on GitHub
    commit: str
    path: str  # of the file that is changed
    others: tuple[str, ...] = ()  # files that it imports
    # The file runs as a script, unless it has one of these.
    driver: str = ""
    call: str = ""
    values: dict[str, str] = field(default_factory=dict)  # for each assignment to these names
    calls: dict[str, str] = field(default_factory=dict)  # for each call of these functions
    unused: tuple[str, ...] = ()  # modules that are slow to import, and that this run can spare
    cut_at: str = ""  # the rest of the file is Python 2
    share: float = 1  # of the usual number of cases

    @property
    def file(self) -> str:
        return Path(self.path).name


PROGRAMS = [
    Program(
        "nbody",
        "pmocz/nbody-python",
        "980b2ab41e673b8a793751b32c85290f3c02f10e",
        "nbody.py",
        values={"N": "12", "tEnd": "0.305", "plotRealTime": "False"},
        calls={"plt.savefig": "None", "plt.pause": "None"},
        share=0.4,
    ),
    Program(
        "burgers",
        "python-hydro/hydro_examples",
        "55b7750a7644f3e2187f7fe338b6bc1d6fb9c139",
        "burgers/burgers.py",
        values={"nx": "24"},
        calls={"plt.savefig": "plt.show()"},
        share=0.6,
    ),
    Program(
        "cavity",
        "spcl/npbench",
        "f2d7f27d87ba4881991e62c18a607aa6ba52b260",
        "npbench/benchmarks/cavity_flow/cavity_flow_numpy.py",
        driver="""
            import numpy as np
            from cavity_flow_numpy import cavity_flow

            def main(n=13):
                u, v, p = np.zeros((3, n, n))
                cavity_flow(n, n, 12, 6, u, v, 0.002, 2 / (n - 1), 2 / (n - 1), p, 1.0, 0.1)
                np.savez("flow.npz", u=u, v=v, p=p)

            main()
            """,
    ),
    Program(
        "smoke",
        "rougier/from-python-to-numpy",
        "8a5f0d9973fe7513ef8463291ec71bf0f2453688",
        "code/smoke_solver.py",
        driver="""
            import numpy as np
            from smoke_solver import dens_step, vel_step

            def main(n=12):
                u, v, density, source = np.zeros((4, n + 2, n + 2), np.float32)
                source[3:6, 4:9] = 10
                for _ in range(3):
                    vel_step(n, u, v, source / 4, source.T / 7, 1e-3, 0.1)
                    dens_step(n, density, source.copy(), u, v, 1e-3, 0.1)
                np.save("density.npy", density)

            main()
            """,
    ),
    Program(
        "wave",
        "hplgit/fdm-book",
        "39278301a32c4b3e1ed79c89711f0c3015a5dff9",
        "doc/.src/chapters/wave/src-wave/wave1D/wave1D_u0v.py",
        driver="""
            import numpy as np
            from wave1D_u0v import solver

            def pluck(x):
                return x / 0.8 if x < 0.8 else (1 - x) / 0.2

            def report(u, x, t, n):
                print(f"{t[n]:.3f} {u.min():.6f} {u.max():.6f}")

            u = solver(pluck, np.sin, lambda x, t: x * t, 1.5, 1.0, 0.025, 0.75, 1.0, report)[0]
            """,
        calls={"time.clock": "time.perf_counter()"},
        cut_at="def viz",
    ),
    Program(
        "american_put",
        "yhilpisch/dawp",
        "f05f35843538aed0744c4ade82c0a8378f10d227",
        "python36/07_amo/LSM_primal_valuation.py",
        values={"I": "400", "M": "12"},
    ),
    Program(
        "quantum_walk",
        "Allen-Tildesley/examples",
        "4818bc821a5acbfb3ebfc54ef9117968bdb22ad1",
        "python_examples/qmc_walk_sho.py",
        calls={
            "json.load": "dict(n_max=200, n_target=50, production_steps=30, "
            "equilibration_steps=10, output_interval=10, n_bin=20, x_max=4.0)",
            "np.random.seed": "np.random.seed(1)",
        },
    ),
    Program(
        "correlation",
        "Allen-Tildesley/examples",
        "4818bc821a5acbfb3ebfc54ef9117968bdb22ad1",
        "python_examples/corfun.py",
        calls={
            "json.load": "dict(nt=12, nstep=128, nequil=40, delta=0.05)",
            "np.random.seed": "np.random.seed(1)",
        },
    ),
    Program(
        "tsne",
        "TheAlgorithms/Python",
        "f5988cc09713315817df6a7e327e258013a94440",
        "machine_learning/t_stochastic_neighbour_embedding.py",
        call="apply_tsne(np.sin(np.arange(60.0) ** 2).reshape(20, 3), 2, 20.0, 30)",
        calls={"np.random.default_rng": "np.random.default_rng(1)"},
        unused=("sklearn", "doctest"),
    ),
    Program(
        "mixture",
        "ddbourgin/numpy-ml",
        "b0359af5285fbf9699d64fd5ec059493228af03e",
        "numpy_ml/gmm/gmm.py",
        others=("numpy_ml/utils/misc.py",),
        driver="""
            import numpy as np
            from gmm import GMM

            points = np.random.default_rng(1).normal(size=(24, 2)) * 2 + [[0, 1], [5, 4]] * 12
            model = GMM(C=2, seed=3)
            model.fit(points, max_iter=4, verbose=True)
            print(model.predict(points, soft_labels=False))
            """,
        calls={"np.testing.assert_allclose": "None"},
    ),
    Program(
        "optimizers",
        "eriklindernoren/ML-From-Scratch",
        "a2806c6732eee8d27762edd6d864e0c179d8e9e8",
        "mlfromscratch/deep_learning/optimizers.py",
        driver="""
            import numpy as np
            from optimizers import Adadelta, Adagrad, Adam, RMSprop, StochasticGradientDescent

            def descend(optimizer):
                w = np.linspace(-2, 3, 5)
                for _ in range(25):
                    w = optimizer.update(w, w**3 - np.roll(w, 1))
                return w

            for kind in Adadelta, Adagrad, Adam, RMSprop, StochasticGradientDescent:
                print(kind.__name__, descend(kind()))
            """,
        unused=("mlfromscratch",),
    ),
    Program(
        "kalman",
        "AtsushiSakai/PythonRobotics",
        "b38c510e083d69a5755d98d0680bd50f3d9a91fa",
        "Localization/extended_kalman_filter/extended_kalman_filter.py",
        driver="""
            import numpy as np
            from extended_kalman_filter import calc_input, ekf_estimation, observation

            def main():
                np.random.seed(1)
                true, reckoned, estimate = np.zeros((3, 4, 1))
                covariance, rows = np.eye(4), []
                for _ in range(40):
                    true, seen, reckoned, control = observation(true, reckoned, calc_input())
                    estimate, covariance = ekf_estimation(estimate, covariance, seen, control)
                    rows.append([*estimate.flat, *reckoned.flat])
                np.savetxt("track.csv", rows, fmt="%.6f", delimiter=",")

            main()
            """,
        unused=("matplotlib", "utils"),
    ),
    Program(
        "speech",
        "jameslyons/python_speech_features",
        "e280ac2b5797a3445c34820b0110885cd6609e5f",
        "python_speech_features/base.py",
        others=("python_speech_features/sigproc.py",),
        call="[(delta(lifter(logfbank(s, 4000, nfilt=8)), 2), ssc(s, 4000, nfilt=8)) "
        "for s in [numpy.sin(numpy.arange(600.0) ** 1.3)]]",
        unused=("scipy",),
    ),
]


class _Shrinker(ast.NodeTransformer):
    def __init__(self, program: Program) -> None:
        self._program = program
        self._neighbours = {Path(path).stem for path in program.others}

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if value := self._program.values.get(ast.unparse(node.targets[0])):
            node.value = ast.parse(value, mode="eval").body
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        call = self._program.calls.get(ast.unparse(node.func))
        return ast.parse(call, mode="eval").body if call else self.generic_visit(node)

    def visit_Import(self, node: ast.Import) -> ast.AST | None:
        return None if node.names[0].name.partition(".")[0] in self._program.unused else node

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.AST | None:
        """The files are taken out of their packages, whose other modules are slow to import."""
        parts = (node.module or "").split(".")
        if parts[-1] in self._neighbours:
            return ast.ImportFrom(parts[-1], node.names, 0)
        if node.names[0].name in self._neighbours:
            return ast.Import(node.names)
        return None if parts[0] in self._program.unused else node


def _read(clones: Path, program: Program, path: str) -> str:
    clone = clones / program.repository
    command = ["git", "-C", str(clone), "show", f"{program.commit}:{path}"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        sys.exit(f"{done.stderr}git clone --bare https://github.com/{program.repository} {clone}")
    return done.stdout


def files_of(program: Program, clones: Path) -> dict[str, str]:
    """The changed file is laid out by `ast.unparse`, as its versions are."""
    files = {Path(path).name: _read(clones, program, path) for path in program.others}
    text = _read(clones, program, program.path)
    text = text.partition(program.cut_at)[0] if program.cut_at else text
    tree = _Shrinker(program).visit(ast.parse(text))
    files[program.file] = ast.unparse(tree) + "\n"
    return files | ({DRIVER: dedent(program.driver)} if program.driver else {})
