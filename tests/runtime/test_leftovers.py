import time

from docseam.runtime.leftovers import Leftovers


def test_a_folder_stays_while_it_is_used_and_goes_once_it_is_not(tmp_path):
    leftovers, deadline = Leftovers(0.02), time.monotonic() + 60
    for _ in range(2):  # a run that comes back is watched again
        with leftovers.using(folder := tmp_path / "run"):
            with leftovers.using(folder):
                folder.mkdir()
            time.sleep(0.1)
            assert folder.exists()
        while folder.exists():
            assert time.monotonic() < deadline
            time.sleep(0.01)
