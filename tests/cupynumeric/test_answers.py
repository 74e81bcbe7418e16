"""A port gives NumPy's answers on cuPyNumeric, or lists what is left."""

from pathlib import Path

from tests.cupynumeric.conftest import legate_environment
from tests.recipes.answers import assert_answers_are_numpys


def test_each_difference_is_mended_or_listed(
    numlift_path: Path, cupynumeric_python: Path, tmp_path: Path
) -> None:
    settings = legate_environment(cpus=1)
    assert_answers_are_numpys(
        numlift_path, "cupynumeric", cupynumeric_python, tmp_path, settings, 7
    )
