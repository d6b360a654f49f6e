import subprocess
import sys

import pytest

STOPPED_IN_A_FINALISER = """
import signal, time
from docseam.runtime.workers import Workers

class Page:
    def __del__(self):
        signal.raise_signal(signal.SIGTERM)

def task():
    try:
        Page()
        time.sleep(20)
    except SystemExit:
        return "stopped"

with Workers(1) as workers:
    workers.fork()
    print(workers.submit(task).result())
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only a forked worker knows the task")
def test_a_worker_that_is_told_to_stop_inside_a_finaliser_stops_quietly():
    done = subprocess.run([sys.executable, "-c", STOPPED_IN_A_FINALISER], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("stopped\n", "")
