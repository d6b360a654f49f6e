"""Bundles with known cuts, a model that finds them, and pages that misbehave: for the tests of splitting."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from itertools import groupby

import numpy as np
import pymupdf
from safetensors.numpy import save_file
from support import until

from docseam.defaults import default_params
from docseam.models.model import Card
from docseam.models.vocabulary import Vocabulary
from docseam.pages.page import read_settings

WORDS = {"i": "invoice", "l": "letter", "c": "contract"}
PROSE = "these are the terms on which both of the parties have agreed to settle their affairs in the near future\n"
# Python runs this at start-up. A page says in its last line what it does to the process that reads it.
FAULTS = """
import os, pathlib, signal, time, pymupdf, safetensors.numpy
real, here = pymupdf.Page.get_displaylist, pathlib.Path(__file__).parent

def read(page, *arguments, **options):
    order = page.get_text().split()[-1:]
    if order == ["STUMBLE"] and not (here / "stumbled").exists():
        (here / "stumbled").touch()
        order = ["CRASH"]
    if order == ["MURDER"]:
        os.kill(os.getppid(), signal.SIGKILL)
    if order in (["CRASH"], ["MURDER"]):
        os.kill(os.getpid(), signal.SIGKILL)
    if order == ["WHO"]:
        (here / f"reader-{os.getppid()}-{os.getpid()}").touch()
    if order == ["HANG"]:
        os.kill(os.getpid(), signal.SIGSTOP)
    if order == ["WAIT"] and (here / "closed").exists():
        (here / f"waiting-{os.getpid()}").touch()
        while (here / "closed").exists():
            time.sleep(0.02)
    return real(page, *arguments, **options)

def load(*arguments, real=safetensors.numpy.load_file):
    with (here / "loads").open("a") as log:
        print(os.getpid(), file=log)
    return real(*arguments)

pymupdf.Page.get_displaylist, safetensors.numpy.load_file = read, load
"""


def write_model(folder, types=("invoice", "letter", "contract")):
    """An SVM that knows each type by one word."""
    params = default_params()
    Card("svm", types, read_settings(params["read"] | {"ocr": params["ocr"]})).save(folder)
    Vocabulary(dict.fromkeys(WORDS.values(), 1.0)).save(folder)
    save_file({"weights": np.eye(3, dtype=np.float32), "bias": np.zeros(3, np.float32)}, folder / "svm.safetensors")
    return folder


def write_bundle(path, kinds="iillc", orders=None, **saving):
    """A page for each letter of `kinds`. `orders` gives some page numbers a fault."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with pymupdf.open() as pdf:
        for number, kind in enumerate(kinds, 1):
            text = f"{WORDS[kind]} sheet{number}\n{PROSE * 4}{(orders or {}).get(number, '')}"
            pdf.new_page(width=420, height=130).insert_text((10, 20), text, fontsize=9)
        path.write_bytes(pdf.tobytes(no_new_id=True, **saving))
    return path


def cuts_of(kinds):
    runs = [(WORDS[kind], [number for number, _ in run]) for kind, run in groupby(enumerate(kinds, 1), lambda p: p[1])]
    return [(numbers[0], numbers[-1], kind) for kind, numbers in runs]


def found_in(line):
    return [(document["first_page"], document["last_page"], document["type"]) for document in line["documents"]]


def sheets_in(folder, password=None):
    """The page numbers printed in each part of a folder."""
    sheets = []
    for path in sorted(folder.iterdir()):
        with pymupdf.open(stream=path.read_bytes()) as part:
            assert not part.needs_pass or part.authenticate(password)
            sheets.append([int(re.search(r"sheet(\d+)", page.get_text())[1]) for page in part])
    return sheets


def sheets_of(kinds):
    return [list(range(first, last + 1)) for first, last, _ in cuts_of(kinds)]


def contents(out):
    """Every file under a folder, hidden ones too, apart from the manifest."""
    files = (path for path in out.rglob("*") if path.is_file() and "_manifest" not in path.parts)
    return {path.relative_to(out).as_posix(): path.read_bytes() for path in files}


def manifest(out):
    rows = [json.loads(path.read_bytes()) for path in (out / "_manifest").glob("*.jsonl")]
    return sorted(rows, key=lambda row: (row["file"], row["status"]))


def faulty(folder):
    """The environment in which pages follow their orders."""
    folder.mkdir(exist_ok=True)
    (folder / "sitecustomize.py").write_text(FAULTS)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}


@contextmanager
def running(*command, env=None, **options):
    """A process in a group of its own, all of which is ended afterwards."""
    with subprocess.Popen(
        list(map(str, command)), env=os.environ | (env or {}), text=True, process_group=0, **options
    ) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def started(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return running(sys.executable, "-m", "docseam", *arguments, **pipes, **options)


def waiting_process(faults):
    """The process that has reached a WAIT page."""
    mark = until(lambda: next(faults.glob("waiting-*"), None))
    mark.unlink()
    return int(mark.name.partition("-")[2])
