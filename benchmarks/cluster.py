"""Times `docseam split` on a Dask cluster on loopback, beside the same command on the same cores without one.

    python benchmarks/cluster.py throughput INPUT... --model REF [--workers 2] [--repeats 1]
    python benchmarks/cluster.py tasks --model REF [--workers 2] [--inputs 100000] [--seconds N]

`throughput` writes parts, and all results must agree. Each cluster is new, so its time includes loading the model.
`tasks` is a dry run on one-page files, a task each. It ends after --seconds, and says how far it got.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pymupdf
from distributed import Client

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
WARM_UP = 1000  # inputs


@contextmanager
def process(module: str, *arguments: object, **options: object) -> Iterator[psutil.Popen]:
    with psutil.Popen([sys.executable, "-m", module, *map(str, arguments)], **options) as started:
        try:
            yield started
        finally:
            if started.poll() is None:
                started.kill()


@contextmanager
def cluster(count: int) -> Iterator[tuple[str, psutil.Popen, list[psutil.Popen]]]:
    """Its address, its scheduler and its workers, of one thread each."""
    with TemporaryDirectory() as folder, ExitStack() as stack:
        file = Path(folder, "scheduler.json")

        def start(role: str, *arguments: object) -> psutil.Popen:
            arguments = (*LOOPBACK, "--scheduler-file", file, *arguments)
            return stack.enter_context(process(f"distributed.cli.dask_{role}", *arguments, stderr=subprocess.DEVNULL))

        scheduler = start("scheduler", "--port", 0)
        workers = [start("worker", "--nthreads", 1, "--no-nanny", "--local-directory", folder) for _ in range(count)]
        with Client(scheduler_file=str(file)) as client:
            client.wait_for_workers(count, timeout=120)
            address = client.scheduler.address
        yield address, scheduler, workers


def timed_split(given: argparse.Namespace, *options: object) -> tuple[float, list[dict]]:
    with TemporaryDirectory() as out:
        start = time.perf_counter()
        arguments = (*given.inputs, "--model", given.model, "--out", out, "--json", *options)
        with process("docseam", "split", *arguments, stdout=subprocess.PIPE, text=True) as run:
            printed = run.communicate()[0]
        seconds = time.perf_counter() - start
    if run.returncode:
        sys.exit(run.returncode)
    return seconds, [json.loads(line) for line in printed.replace(out, "").splitlines()]


def throughput(given: argparse.Namespace) -> None:
    seconds: dict[int, list[float]] = {count: [] for count in (0, given.workers, 1)}  # 0: without a cluster
    for _ in range(given.repeats):
        own, expected = timed_split(given, "--workers", given.workers)
        seconds[0].append(own)
        for count in {given.workers, 1}:
            with cluster(count) as (address, *_):
                own, lines = timed_split(given, "--cluster", address)
            if lines != expected:
                sys.exit("the cluster's results differ from one machine's")
            seconds[count].append(own)
    pages, parts = sum(line["pages"] for line in expected), sum(len(line["documents"]) for line in expected)
    local, many, one = (pages / statistics.median(seconds[count]) for count in (0, given.workers, 1))
    print(f"{len(expected):,} files, {pages:,} pages, {parts:,} parts; pages a second, the median of {given.repeats}")
    print(f"one machine, {given.workers} workers {local:8.2f}")
    print(f"cluster, {given.workers} workers     {many:8.2f}  {many / local:.0%} of one machine")
    print(f"cluster, 1 worker      {one:8.2f}  {given.workers} workers give {many / one:.2f} times as much")


def tasks(given: argparse.Namespace) -> None:
    with TemporaryDirectory() as folder, cluster(given.workers) as (address, scheduler, workers), pymupdf.open() as pdf:
        pdf.new_page(width=100, height=100)
        tiny = pdf.tobytes()
        for number in range(given.inputs):
            Path(folder, f"{number:07}.pdf").write_bytes(tiny)
        arguments = (folder, "--model", given.model, "--cluster", address, "--dry-run", "--json")
        with process("docseam", "split", *arguments, stdout=subprocess.PIPE) as run:

            def look() -> tuple[float, dict[str, tuple[float, float]]]:
                readers = [child for worker in workers for child in worker.children()]
                roles = {"scheduler": [scheduler], "command": [run], "Dask workers": workers, "readers": readers}
                return time.perf_counter(), {
                    role: (sum(sum(p.cpu_times()[:2]) for p in own), sum(p.memory_info().rss for p in own) / 1e6)
                    for role, own in roles.items()
                }

            deadline, looks, done = time.perf_counter() + given.seconds, [], 0
            for done, _ in enumerate(run.stdout, 1):
                if last := (done == given.inputs or (done > WARM_UP and time.perf_counter() > deadline)):
                    run.suspend()
                if last or done == WARM_UP:
                    looks.append(look())
                if last:
                    break
    if len(looks) < 2:
        sys.exit(f"only {done} inputs were done: it takes more than {WARM_UP}")
    (start, before), (end, after) = looks
    counted = done - WARM_UP
    print(f"{done:,} of {given.inputs:,} inputs; after the first {WARM_UP:,}, {counted / (end - start):.0f} a second")
    for role, (cpu, memory) in after.items():
        cost = 1000 * (cpu - before[role][0]) / counted
        print(
            f"{role:13}{cost:6.2f} ms of CPU a task; {before[role][1]:.0f} MB at {WARM_UP:,}, {memory:.0f} at the end"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--model", required=True)
    common.add_argument("--workers", type=int, default=2)
    rows = parser.add_subparsers(dest="row", required=True)
    row = rows.add_parser("throughput", parents=[common])
    row.add_argument("inputs", nargs="+")
    row.add_argument("--repeats", type=int, default=1)
    row = rows.add_parser("tasks", parents=[common])
    row.add_argument("--inputs", type=int, default=100_000)
    row.add_argument("--seconds", type=float, default=float("inf"))
    given = parser.parse_args()
    {"throughput": throughput, "tasks": tasks}[given.row](given)


if __name__ == "__main__":
    main()
