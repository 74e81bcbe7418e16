import pytest

from tests.library.table import entries, inspected


@pytest.fixture(scope="session")
def inspector(numlift_path):
    return numlift_path.parent / "tests" / "library_inspect"


@pytest.fixture(scope="session")
def rows(inspector):
    return inspected(inspector)


@pytest.fixture(scope="session")
def functions(rows):
    return list(entries(rows))
