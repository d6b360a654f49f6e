"""A real `docseam serve` on loopback, and files to give it."""

import io
import os
import re
import subprocess
import sys
import zipfile
from contextlib import contextmanager

import httpx
import pymupdf
from support import until

from docseam.corpus.labels import read_labels
from docseam.mailroom.store import Store

PATIENCE = 180  # seconds; only a broken test waits this long


class Server(httpx.Client):
    def upload(self, path, content, name="bundle.pdf", **options):
        return self.post(path, files={"file": (name, content)}, **options)

    def settled(self, path):
        """A job or bundle, once it is split or refused."""
        return until(lambda: (state := self.get(path).json())["status"] not in ("waiting", "running") and state)

    def add(self, content, name="bundle.pdf"):
        return self.settled(f"/v1/bundles/{self.upload('/v1/bundles', content, name).json()['id']}")

    def uncut(self, id, **columns):
        """Sets the model's split aside: where it cuts pages that mean nothing is its own affair."""
        self.settled(f"/v1/bundles/{id}")
        bare = {"documents": [{"first_page": 1, "type": "unknown"}], "suggested": [], "start_chance": [], "flagged": 0}
        with Store(self.workspace / "review").changing() as records:
            records.update(id, **bare | columns)
        return self.get(f"/v1/bundles/{id}").json()

    def add_uncut(self, content, name="bundle.pdf", **columns):
        return self.uncut(self.add(content, name)["id"], **columns)

    def listed(self):
        return self.get("/v1/bundles").json()["bundles"]

    def labels(self):
        """What training would read: each file's name and its documents."""
        table = self.workspace / "data" / "reviewed" / "labels.csv"
        return {item.path.name: list(item.spans) for item in read_labels(table)} if table.exists() else {}

    def decide(self, bundle, types, accepted=False):
        """`types` has each document's first page and type."""
        documents = [{"first_page": page, "type": kind} for page, kind in types.items()]
        decision = {"revision": bundle["revision"], "documents": documents, "accepted": accepted}
        return self.put(f"/v1/bundles/{bundle['id']}", json=decision)

    def decided(self, id):
        return {one["first_page"]: one["type"] for one in self.get(f"/v1/bundles/{id}").json()["documents"]}

    def crash(self):
        self.process.kill()
        self.process.wait()


@contextmanager
def serve(workspace, *options, env=None):
    options = "--workspace", workspace, "--port", 0, "--workers", 1, *options
    command = [sys.executable, "-m", "docseam", "serve", *map(str, options)]
    environment = os.environ | (env or {})
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            address = re.search(r"http://\S+", process.stdout.readline())[0]
            with Server(base_url=address, timeout=PATIENCE, trust_env=False) as server:
                server.process, server.address, server.workspace = process, address, workspace
                yield server
            process.terminate()
            process.wait(PATIENCE)
        finally:
            process.kill()


def numbered(pages, word="page", **saving):
    """A PDF whose pages say which they are."""
    with pymupdf.open() as pdf:
        for page in range(1, pages + 1):
            pdf.new_page().insert_text((72, 72), f"{word} {page}", fontsize=30)
        return pdf.tobytes(**saving)


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def texts(content):
    with pymupdf.open(stream=content) as pdf:
        return [page.get_text().strip() for page in pdf]
