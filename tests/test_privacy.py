"""The whole demo contacts nothing, and leaves page text only where the docs say."""

import re
import subprocess
import sys
from collections import Counter

import pandas as pd
import pytest
from enclosure import enclosed
from pipelines import tool

from docseam.pipeline import data

# Inside the namespace, this listens on its own loopback device and then contacts itself.
TALKATIVE = """import socket
for place in ("192.0.2.1", 8000), ("127.0.0.1", 53), ("127.0.0.1", 8000):
    listener = socket.socket(type=socket.SOCK_DGRAM)
    listener.bind(place)
    listener.sendto(b"hello", place)
    listener.recv(5)"""


@pytest.fixture
def prefix(tmp_path):
    return enclosed(tmp_path / "attempts") or pytest.skip("no right to make a network namespace, or no `ip` command")


def test_the_namespace_records_attempts(prefix, tmp_path):
    subprocess.run([*prefix, sys.executable, "-c", TALKATIVE], check=True)
    assert (tmp_path / "attempts").read_text().splitlines() == ["127.0.0.1 port 53", "192.0.2.1 port 8000"]


def test_the_demo_contacts_nothing_but_loopback(prefix, demo):
    assert (demo.folder / "attempts").read_text() == ""


def test_the_demo_splits_its_dossier_and_says_that_it_is_synthetic(demo):
    assert len(list(demo.root.glob("out/dossier/*.pdf"))) >= 10
    assert "synthetic" in demo.stdout.splitlines()[-1]
    assert not re.search("Traceback|Warning", demo.stderr)


def phrases(text):
    words = re.findall(r"[a-z]{2,}", text.lower())
    return set(zip(words, words[1:], words[2:], words[3:], strict=False))


def codes(text):
    """Account numbers."""
    return set(re.findall(r"(?<![\w.])\d{10}\b", text))


def test_no_page_text_reaches_logs_mlflow_prefect_or_git(demo):
    pages = pd.read_parquet(demo.root / data.PAGES, columns=["document", "text"])
    texts = pages.groupby("document")["text"].agg("\n".join)
    said = set().union(*map(phrases, texts))
    own = {code for code, count in Counter(code for text in texts for code in codes(text)).items() if count == 1}
    assert len(said) > 1000 and len(own) > 10

    places = {"output": demo.stdout + demo.stderr, "git": tool(demo.root, "git", "log", "--patch")}
    for pattern in ("mlruns/**/*", "reports/data_docs/**/*", ".docseam/*"):
        files = (path for path in demo.root.glob(pattern) if path.is_file())
        places |= {path: path.read_bytes().decode(errors="replace") for path in files}
    assert {demo.root / "mlruns/mlflow.db", demo.root / ".docseam/prefect.db"} <= places.keys()
    leaks = {place: phrases(text) & said | codes(text) & own for place, text in places.items()}
    assert {place: found for place, found in leaks.items() if found} == {}
