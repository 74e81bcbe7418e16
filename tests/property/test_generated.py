"""A quick pass of the generated programs. campaign.py runs any number of them."""

import pytest

from tests.property.campaign import Report, run_batch


# Each group has libraries and scripts; between them, each with and without a RUN.
@pytest.mark.parametrize("batches", [(0, 1, 2), (3, 4, 5), (7, 8, 9), (11, 13, 14)], ids=str)
def test_rewrites_do_what_the_originals_did(numlift_path, batches):
    report = Report()
    for batch in batches:
        report.add(run_batch(numlift_path, batch))
    assert not report.problems(), "\n".join(report.problems())
