"""Compares the throughput of POST /v1/split with that of `docseam split --dry-run`, on the same files.

    python benchmarks/serving.py INPUT... [--workspace DIR] [--model REF] [--clients 16] [--repeats 3]

"cold" counts the server's start, as the command's time does. "warm" is a second pass on the same server.
The clients run on this machine too, and all answers must agree.
"""

import argparse
import json
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx

from docseam.splitting.batch.inputs import list_inputs

DOCSEAM = [sys.executable, "-m", "docseam"]


@contextmanager
def served(options: list[str], log: int | None = None) -> Iterator[str]:
    command = [*DOCSEAM, "serve", "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=log, text=True) as server:
        try:
            yield re.search(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def post_all(address: str, files: list[Path], clients: int) -> list[dict]:
    with httpx.Client(base_url=address, timeout=None, trust_env=False) as http, ThreadPoolExecutor(clients) as threads:

        def post(path: Path) -> dict:
            return http.post("/v1/split", files={"file": (path.name, path.read_bytes())}).json() | {"file": str(path)}

        return list(threads.map(post, files))


def one_round(files: list[Path], options: list[str], clients: int) -> dict[str, float]:
    """Pages a second."""
    clock = [time.perf_counter()]
    printed = subprocess.run([*DOCSEAM, "split", *files, "--dry-run", "--json", *options], stdout=subprocess.PIPE)
    clock.append(time.perf_counter())
    lines = [json.loads(line) for line in printed.stdout.splitlines()]
    with served(options) as address:
        for _ in range(2):
            if post_all(address, files, clients) != lines:
                sys.exit("the server's answers differ from the command's")
            clock.append(time.perf_counter())
    pages = sum(line.get("pages", 0) for line in lines)
    return {way: pages / (clock[n + 1] - clock[n]) for n, way in enumerate(("command", "HTTP, cold", "HTTP, warm"))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("inputs", type=Path, nargs="+")
    parser.add_argument("--workspace", type=Path, default=Path())
    parser.add_argument("--model")
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    files, rates = [file.path for file in list_inputs(given.inputs)], defaultdict(list)
    with TemporaryDirectory() as workspace:  # so that the real one records none of this
        Path(workspace, ".docseam").mkdir()
        if (given.workspace / "mlruns").is_dir():
            shutil.copytree(given.workspace / "mlruns", Path(workspace, "mlruns"))
        options = ["--workspace", workspace, *(["--model", given.model] if given.model else [])]
        for _ in range(given.repeats):
            for way, rate in one_round(files, options, given.clients).items():
                rates[way].append(rate)
    print(f"{len(files)} files, {given.clients} clients; pages a second, the median of {given.repeats} (and the range)")
    for way, found in rates.items():
        median, share = statistics.median(found), statistics.median(found) / statistics.median(rates["command"])
        print(f"{way:11}{median:8.1f} ({min(found):.1f} to {max(found):.1f})  {share:.0%} of the command's")


if __name__ == "__main__":
    main()
