"""Times training and the commands around it, on a usual archive and on one ten times its size.

    python benchmarks/growth_training.py NEW_FOLDER

The documents come from the demo's generator, with seeds of their own. A tenth of them are scans.
"""

import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

from interfaces import FLOW, run
from serving import DOCSEAM

from docseam.cli.demo import QUICK
from docseam.demo.archive import write_archive, write_dossier

TYPES, PER_TYPE, IN_BUNDLE = 20, 5, 60  # documents, at the usual size


def main(root: Path) -> None:
    seconds: dict[str, list[float]] = defaultdict(list)

    def timed(title: str, work: Callable[..., object], *arguments: object) -> None:
        start = time.perf_counter()
        work(*arguments)
        seconds[title].append(time.perf_counter() - start)
        print(f"{title}: {seconds[title][-1]:.1f} s", file=sys.stderr)

    for times in (1, 10):
        folder = root / f"times_{times}"
        archive, bundle, model, own = (folder / name for name in ("archive", "inbox/bundle.pdf", "model", "workspace"))
        write_archive(archive, TYPES, PER_TYPE * times, seed=100 + times)
        pages = write_dossier(bundle, TYPES, IN_BUNDLE * times, scanned=0.1, seed=200 + times)[-1][1]
        print(f"{TYPES * PER_TYPE * times} documents to train on, and a bundle of {pages} pages")
        docseam, python = partial(run, *DOCSEAM), partial(run, sys.executable, "-c")
        workspace = ["--workspace", str(own)]
        timed("validate", docseam, "validate", archive)
        timed("train", docseam, "train", archive, *workspace, *(f"--set={setting}" for setting in QUICK))
        timed("train, with nothing new", docseam, "train", *workspace)
        write_archive(folder / "more", times, 1, seed=300)
        for path in (folder / "more").glob("*/*.pdf"):
            shutil.copyfile(path, archive / path.parent.name / "new.pdf")
        timed("the retrain flow, with 1% more", python, f"{FLOW}flows.retrain(sys.argv[1])", own)
        timed("evaluate", docseam, "evaluate", own / "data/partitions/test", *workspace)
        timed("forecast", docseam, "forecast", *workspace, "--pages", 2, "--engine", "ppocr")
        timed("versions", docseam, "versions", *workspace)
        timed("rollback", docseam, "rollback", *workspace, "--to", 1)
        docseam("rollback", *workspace, "--to", 3)  # stream
        timed("export", docseam, "export", model, *workspace)
        timed("read", docseam, "read", bundle)
    for title, (usual, large) in seconds.items():
        print(f"{title:32}{usual:7.1f} s{large:7.1f} s{large / usual:6.1f} times")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
