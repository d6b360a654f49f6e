"""Times whole commands in turn, such as this checkout's docseam and another's.

    python benchmarks/beside.py "OTHER/bin/docseam split a.pdf --out {new}" "docseam split a.pdf --out {new}" [--runs 3]

`{new}` stands for a folder that is empty at each run. Taking turns spreads any disturbance over all the commands.
"""

import argparse
import shlex
from functools import partial
from statistics import median
from tempfile import TemporaryDirectory

from costs import Cost, cost_of
from interfaces import run


def once(command: str) -> Cost:
    with TemporaryDirectory() as new:
        return cost_of(partial(run, *(word.replace("{new}", new) for word in shlex.split(command))))


def main(commands: list[str], runs: int) -> None:
    rounds = [[once(command) for command in commands] for _ in range(runs)]
    medians = [Cost(*map(median, zip(*own, strict=True))) for own in zip(*rounds, strict=True)]
    print(f"The median of {runs}, and its time as a share of the first command's")
    for command, (seconds, cpu, megabytes) in zip(commands, medians, strict=True):
        print(f"{seconds:7.2f} s {seconds / medians[0].seconds:5.2f}× {cpu:7.1f} CPU s {megabytes:5.0f} MB  {command}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("commands", nargs="+")
    parser.add_argument("--runs", type=int, default=3)
    main(**vars(parser.parse_args()))
