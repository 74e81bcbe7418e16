"""The verdict, the advice, and gates 1, 3 and 6."""

import pytest

from tests.check.support import JACOBI, NUMPY, PRICER, TAGGER, codes, element_loops, gate

GAP = NUMPY + "def spectrum(a: np.ndarray):\n    return np.busday_count(a, a)\n"


def test_a_double_buffered_solver_is_ready_with_a_caveat_on_size(check):
    result = check(JACOBI)
    assert (result["verdict"], result["advice"]) == ("READY", "pilot first")
    assert result["findings"] == []
    assert {"R005", "R006"} <= result["scales"].keys()
    assert "1 million elements per GPU" in gate(result, 2)["reason"]
    assert [each["status"] for each in result["gates"]] == [
        *("unknown", "unknown", "pass"),
        *("pass", "unknown", "unknown"),
    ]


def test_a_pricer_that_draws_at_every_step_needs_a_light_refactor(check):
    several, one = check(PRICER, "--gpus", "1,4"), check(PRICER, "--gpus", "1")
    assert several["verdict"] == one["verdict"] == "LIGHT REFACTOR"
    assert {"R201", "R304"} <= set(codes(several))
    assert "R201" in codes(one)
    assert "R304" not in codes(one)
    assert "R304" in codes(check(PRICER, "--gpus", "1", "--nodes", "2"))


def test_a_sparse_tagger_is_not_recommended_by_gate_4(check):
    result = check(TAGGER)
    assert (result["verdict"], result["advice"]) == ("NOT RECOMMENDED", "no go")
    assert [each["gate"] for each in result["gates"] if each["status"] == "fail"] == [4]
    assert "cuML" in gate(result, 4)["reason"]


@pytest.mark.parametrize(
    ("count", "verdict", "status"),
    [
        (1, "LIGHT REFACTOR", "pass"),
        (2, "LIGHT REFACTOR", "pass"),
        (3, "SIGNIFICANT REFACTOR", "fail"),
    ],
)
def test_three_hot_blockers_are_significant(check, count, verdict, status):
    result = check(element_loops(count))
    assert (result["verdict"], gate(result, 3)["status"]) == (verdict, status)


def test_one_cause_counts_once(check):
    loop = "    while True:\n        a *= 0.5\n        if float(a.max()) < 1:\n            break\n"
    result = check(NUMPY + "".join(f"def f{i}(a: np.ndarray):\n{loop}" for i in range(2)))
    assert result["modules"][0]["hot_blockers"] == 2
    assert result["verdict"] == "LIGHT REFACTOR"


def test_mpi_alone_is_significant(check):
    result = check(
        NUMPY + "from mpi4py import MPI\n"
        "def total(a: np.ndarray):\n    MPI.COMM_WORLD.Allreduce(MPI.IN_PLACE, a)\n"
    )
    assert result["verdict"] == "SIGNIFICANT REFACTOR"


def test_a_gap_that_nothing_mends_lowers_the_verdict_one_step_and_no_further(check):
    assert check(GAP)["verdict"] == "LIGHT REFACTOR"
    assert check(GAP + element_loops(1))["verdict"] == "SIGNIFICANT REFACTOR"
    assert check(GAP + element_loops(3))["verdict"] == "SIGNIFICANT REFACTOR"
    assert check(GAP.replace("spectrum", "test_days"))["verdict"] == "READY"


def test_a_gap_that_a_recipe_mends_is_a_refactor(check):
    result = check(element_loops(1) + "def spread(a: np.ndarray):\n    return np.std(a)\n")
    assert result["verdict"] == "LIGHT REFACTOR"
    assert result["modules"][0]["refactors"] == 1
    assert "1 missing API that numlift mends" in result["reason"]


def test_a_gap_off_the_main_path_does_not_count_even_if_a_recipe_mends_it(check):
    source = "def f(a: np.ndarray):\n    raise ValueError(np.std(a))\n"
    assert check(NUMPY + source)["verdict"] == "READY"


@pytest.mark.parametrize(
    ("parameter", "start", "draw"),
    [
        ("seed", "rng = np.random.default_rng(seed)", "rng.standard_normal(n)"),
        ("seed", "rng = np.random.RandomState(seed)", "rng.standard_normal(n)"),
        ("seed", "np.random.seed(seed)", "np.random.standard_normal(n)"),
        ("rng", "pass", "rng.standard_normal(s.shape)"),
    ],
)
def test_a_pricer_is_a_light_refactor_however_it_draws(check, parameter, start, draw):
    source = f"""
        import numpy as np
        def price(n, steps, {parameter}):
            {start}
            s = np.ones(n)
            for _ in range(steps):
                s *= np.exp(0.01 * {draw})
            return s.mean()
    """
    result = check(source)
    assert result["verdict"] == "LIGHT REFACTOR"
    assert {"R201", "R304"} <= set(codes(result))


@pytest.mark.parametrize(("header", "hot"), [("for _ in range(99):", 3), ("if True:", 2)])
def test_a_vectorized_function_is_hot_where_it_is_called(check, header, hot):
    source = f"ramp = np.vectorize(abs)\nu = np.ones(10**7)\n{header}\n    u[:] = ramp(u)\n"
    assert check(element_loops(2) + source)["modules"][0]["hot_blockers"] == hot


def test_a_misspelt_comment_is_named(check):
    result = check(NUMPY + "print(sum(np.ones(10**7)))  # numlift: ignore[R11O]\n")
    assert codes(result) == ["R110"]
    assert "a.py:2: this comment has no effect" in result["notes"][0]


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--compute-capability 7.5", "pass"),
        ("--compute-capability 7.0 --cuda 12", "pass"),
        ("--compute-capability 7.0 --cuda 13", "fail"),
        ("--compute-capability 3.7 --target cupy", "fail"),
        ("--compute-capability 7.0 --target cupy --os windows", "pass"),
        ("--compute-capability 7.0 --target cupy --cuda 13", "fail"),
        ("--os windows", "fail"),
        ("--compute-capability 9.0 --cuda 13 --os wsl2", "pass"),
        ("--compute-capability 6.1", "fail"),
        ("--compute-capability 9.0 --cuda 11.8", "fail"),
        ("--os macos", "fail"),
        ("--cuda 12", "unknown"),
    ],
)
def test_hardware(check, flags, status):
    result = check(JACOBI, *flags.split())
    assert gate(result, 1)["status"] == status
    assert (result["verdict"] == "NOT RECOMMENDED") == (status == "fail")


def test_little_gpu_memory_suits_only_a_pilot(check):
    assert "pilot only" in gate(check(JACOBI, "--gpu-memory", "24", "--gpus", "2"), 1)["reason"]
    assert "pilot" not in gate(check(JACOBI, "--gpu-memory", "40", "--gpus", "2"), 1)["reason"]


@pytest.mark.parametrize(
    ("have", "status", "advice"),
    [
        ("input,benchmark,reference", "pass", "pilot first"),
        ("input", "unknown", "pilot first"),
        ("none", "fail", "no go"),
    ],
)
def test_operations_change_the_advice_and_not_the_verdict(check, have, status, advice):
    result = check(JACOBI, "--have", have)
    assert (gate(result, 6)["status"], result["advice"]) == (status, advice)
    assert result["verdict"] == "READY"


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        ("--size 999999", "no go"),
        ("--size 1e6", "pilot first"),
        ("--size 1e9 --bit-identical", "no go"),
    ],
)
def test_advice(check, flags, advice):
    result = check(JACOBI, *flags.split())
    assert (result["verdict"], result["advice"]) == ("READY", advice)


def test_exactly_the_defaults_that_were_used_are_stated(check):
    assert check(JACOBI)["defaults"] == [
        "40 million elements (--size)",
        "one node (--nodes)",
        "1 to 4 GPUs (--gpus)",
    ]
    assert check(JACOBI, "--size", "1e8", "--nodes", "1", "--gpus", "8")["defaults"] == []


def test_a_package_gets_a_verdict_for_each_module_and_overall(check):
    files = {f"pkg/loop{i}.py": element_loops(1) for i in range(3)}
    result = check({**files, "pkg/__init__.py": "", "pkg/heat.py": JACOBI, "pkg/tag.py": TAGGER})
    assert {module["path"]: module["verdict"] for module in result["modules"]} == {
        **dict.fromkeys(files, "LIGHT REFACTOR"),
        "pkg/__init__.py": "READY",
        "pkg/heat.py": "READY",
        "pkg/tag.py": "NOT RECOMMENDED",
    }
    assert result["verdict"] == "SIGNIFICANT REFACTOR"


def test_no_array_code_is_said_plainly(check):
    result = check("print(sum(range(10)))\n")
    assert (result["verdict"], result["advice"]) == ("READY", "no go")
    assert "nothing to port" in result["reason"]


def test_tests_beside_array_code_get_no_verdict_unless_named(check):
    files = {"pkg/heat.py": JACOBI, "pkg/tests/test_heat.py": GAP}
    whole, named = check(files), check(files, *files)
    assert [module["path"] for module in whole["modules"]] == ["pkg/heat.py"]
    assert [module["path"] for module in named["modules"]] == list(files)
    assert codes(whole) == codes(named) != []


def test_tests_that_are_the_only_array_code_get_a_verdict(check):
    files = {"pkg/names.py": "NAME = 'heat'\n", "pkg/tests/test_heat.py": GAP}
    assert [module["path"] for module in check(files)["modules"]] == list(files)
