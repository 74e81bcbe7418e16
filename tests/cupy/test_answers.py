"""A port gives NumPy's answers on CuPy, or lists what is left."""

from pathlib import Path

from tests.cupy.conftest import cupy_environment
from tests.recipes.answers import assert_answers_are_numpys


def test_each_difference_is_mended_or_listed(
    numlift_path: Path, cupy_python: Path, tmp_path: Path
) -> None:
    assert_answers_are_numpys(numlift_path, "cupy", cupy_python, tmp_path, cupy_environment(), 13)
