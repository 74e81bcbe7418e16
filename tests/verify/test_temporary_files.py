"""Files count wherever they are written, and whatever they are called."""

import pytest

SAVES = """
    import os, subprocess, tempfile, time, uuid
    def main():
        u = np.sin(np.arange(32.0))
        SAVE
        print(u.mean())
    main()
"""
WAYS = {
    "folder": "np.save(tempfile.mkdtemp(prefix='run_') + '/u.npy', u / 3)",
    "deleted": "with tempfile.TemporaryDirectory() as out: np.savetxt(out + '/u.txt', u / 3)",
    "beside": "with tempfile.TemporaryDirectory(dir='.') as out: np.save(out + '/u.npy', u / 3)",
    "unlinked": "with tempfile.NamedTemporaryFile() as file: np.save(file, u / 3)",
    "pid": "np.save(f'{tempfile.gettempdir()}/u-{os.getpid()}.npy', u / 3)",
    "uuid": "np.save(f'u-{uuid.uuid4()}.npy', u / 3)",
    "shell": "np.save(subprocess.getoutput('mktemp -d') + '/u.npy', u / 3)",
}


@pytest.mark.parametrize("way", WAYS)
def test_a_temporary_file_is_compared(verdict, pair, way):
    source = SAVES.replace("SAVE", WAYS[way])
    assert verdict(*pair(source, "/ 3", "/ 30"), "--run")["result"] == "different"
    rounded = verdict(*pair(source, "/ 3", "* (1 / 3)"), "--run", "--no-noise")
    assert rounded["result"] == "close"
    assert " 1 written file" in rounded["explanation"]


def test_also_in_a_copy_of_the_project(verdict, pair):
    files = pair(SAVES.replace("SAVE", WAYS["deleted"]), "/ 3", "/ 30")
    difference = verdict(*files, "--run", "--isolation", "copy")["difference"]
    assert "u.txt" in difference["variable"]


def test_scratch_files_may_come_and_go(verdict, pair):
    scratch = """for part in np.split(u, 4):
            with tempfile.NamedTemporaryFile() as file:
                np.save(file, part)"""
    files = pair(SAVES.replace("SAVE", scratch), "u, 4", "u, 2", "u.mean()", "u.sum() / 32")
    assert verdict(*files, "--run")["result"] != "different"


def test_a_result_that_is_no_longer_left_does_not_pass(verdict, pair):
    files = pair(SAVES.replace("SAVE", WAYS["folder"]), WAYS["folder"], "u = u * 1")
    assert verdict(*files, "--run")["result"] == "inconclusive"


def test_dates_in_a_dataset_s_attributes_are_not_compared(verdict, pair):
    save = """import h5py
        with h5py.File("u.h5", "w") as file:
            file["u"] = u / 3
            stamp = subprocess.getoutput("date '+%F %T.%N'")
            file.attrs.update(history=f"{stamp}: smoothed", start="2001-02-03")"""
    source = SAVES.replace("SAVE", save)
    same = verdict(*pair(source, "/ 3", "/ 3.0"), "--run", "--no-noise")
    assert (same["result"], same["left_out"]) == ("identical", [])
    for old, new in (("smoothed", "raw"), ("02-03", "02-04")):
        assert verdict(*pair(source, old, new), "--run")["result"] == "different"
