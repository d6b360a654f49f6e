"""Times commands on a host whose speed varies, by giving them the machine in turns, a slice at a time.

    python benchmarks/sliced.py "2 OTHER/bin/docseam split a.pdf --out {new}" "1 docseam split a.pdf --out {new}"

Each command starts with the seconds of its slice. Choose those so that all end at about the same time. A command's time
is the sum of its slices. It must not mind being paused, and should not mostly sleep, since a sleep ends during a pause.
"""

import argparse
import shlex
import subprocess
import time
from contextlib import ExitStack, suppress
from tempfile import TemporaryDirectory

import psutil


class Run:
    def __init__(self, command: str, new: str) -> None:
        seconds, *self.words = (word.replace("{new}", new) for word in shlex.split(command))
        self.slice, self.seconds = float(seconds), 0.0
        self.process: subprocess.Popen | None = None
        self.paused: set[psutil.Process] = set()

    def advance(self) -> bool:
        """Run for one slice, and return whether there is more to do."""
        start = time.perf_counter()
        self.process = self.process or subprocess.Popen(self.words, stdout=subprocess.DEVNULL)
        self.resume()
        with suppress(subprocess.TimeoutExpired):
            if status := self.process.wait(self.slice):
                raise subprocess.CalledProcessError(status, self.words)
        if going := self.process.returncode is None:
            self.pause(psutil.Process(self.process.pid))
        self.seconds += time.perf_counter() - start
        return going

    def pause(self, root: psutil.Process) -> None:
        """A process may start another just before it is paused, so the search is repeated."""
        while running := {root, *root.children(recursive=True)} - self.paused:
            self.paused |= running
            for process in running:
                with suppress(psutil.NoSuchProcess):
                    process.suspend()

    def resume(self) -> None:
        while self.paused:
            with suppress(psutil.NoSuchProcess):
                self.paused.pop().resume()


def main(commands: list[str]) -> None:
    with ExitStack() as stack:
        runs = going = [Run(command, stack.enter_context(TemporaryDirectory())) for command in commands]
        for run in runs:
            stack.callback(run.resume)
        while going:
            going = [run for run in going if run.advance()]
    for command, run in zip(commands, runs, strict=True):
        print(f"{run.seconds:7.2f} s {run.seconds / runs[0].seconds:5.2f}×  {command}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commands", nargs="+")
    main(**vars(parser.parse_args()))
