"""A quick pass of the generated programs. campaign.py runs any number of them."""

import pytest

from tests.property.campaign import Report, difference, fault_in, run_batch


@pytest.mark.parametrize("batch", range(12))
def test_rewrites_keep_results(numlift_path, batch):
    report = Report()
    run_batch(numlift_path, batch, report)
    assert not report.faults, "\n".join(report.faults)
    assert report.compared > 0


def test_the_comparison_sees_faults():
    assert difference([1.0, (2, 3)], [1.0, (2, 4)])
    assert difference(1.0, 1.0 + 1e-8)
    assert difference(1.0, 1)
    assert difference(float("nan"), 0.0)
    assert fault_in(IndexError(), 0)
    assert fault_in(0, ValueError())
    assert not difference([float("nan"), 1.0], [float("nan"), 1.0])
