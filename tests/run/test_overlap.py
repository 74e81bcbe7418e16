"""Runs that are not timed go side by side, and still keep to their own files."""

import os
import uuid
from pathlib import Path

import pytest

# Each run holds a lock for a while. One that finds it taken leaves a note.
MEETING = """
    import fcntl, time

    def main():
        lock = open({place!r}, "a")
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("met", file=lock, flush=True)
        with open("log.txt", "a") as log:
            time.sleep(2)
            print(np.sin(np.arange(4.0)) * 2, file=log)

    main()
"""


@pytest.fixture
def place():
    path = Path("/dev/shm", f"numlift-test-{uuid.uuid4()}")
    yield path
    path.unlink(missing_ok=True)


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two processors")
def test_the_original_is_repeated_beside_its_run_with_other_rounding(on, pair, place, tmp_path):
    result = on("overlay")(*pair(MEETING.format(place=str(place)), "* 2", "* 3"), "--run")
    assert result["result"] == "different"
    assert result["difference"]["variable"] == "line 1 of log.txt"
    assert place.read_text() == "met\n"
    assert not (tmp_path / "log.txt").exists()
