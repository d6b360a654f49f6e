"""Gathers the documents that have no type, and sorts them into groups of look-alikes."""

import threading
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import astuple, dataclass
from itertools import batched, groupby
from typing import Any, NamedTuple

import numpy as np

from docseam.mailroom.clustering import look_alikes
from docseam.mailroom.decisions import untyped_in
from docseam.mailroom.first_pages import terms_on
from docseam.mailroom.intake import Intake
from docseam.mailroom.store import Bundle, Store
from docseam.mailroom.stored import opening_page
from docseam.runtime.files import replacing
from docseam.runtime.workers import Workers, ahead

AT_ONCE = 2000  # documents: comparing each with each takes seconds, and the rest get their turn after these
READ_SECONDS = 2  # of one request, after which it reports how far it has come
TASK_PAGES = 8
DOUBTED = 0.1  # the chance of a cut inside a document from which a person should see that page too


@dataclass(frozen=True)
class Member:
    id: str
    name: str
    first_page: int
    last_page: int
    page: int  # the first that is not blank
    doubted_page: int | None
    title: str | None


class Grouping(NamedTuple):
    untyped: int
    unread: int
    splitting: int
    groups: list[list[Member]]
    odd: list[Member]


class Groups:
    def __init__(self, store: Store, intake: Intake, workers: Workers) -> None:
        self._store, self._intake, self._workers = store, intake, workers
        self._lock = threading.Lock()
        self._terms: dict[tuple[str, int], np.ndarray] = {}

    def find(self, whole: bool) -> Grouping:
        """Return the groups, or how much is still to do before there are any. Each call gets further."""
        with self._store.reading() as records:
            bundles = {bundle.id: bundle for bundle in records.opened() if not self._intake.lacks_password(bundle)}
            splitting = sum(row["status"] == "waiting" for row in records.listed("review"))
        untyped = [member for bundle in bundles.values() for member in _members(bundle, whole)]
        members = untyped[:AT_ONCE]
        keys = [(member.id, member.page) for member in members]
        with self._lock:
            self._terms = {key: terms for key in keys if (terms := self._kept(key)) is not None}
            self._read([key for key in keys if key not in self._terms], bundles)
            pages = [self._terms[key] for key in keys if key in self._terms]
        if splitting or len(pages) < len(keys):
            return Grouping(len(untyped), len(keys) - len(pages), splitting, [], [])
        groups, odd = look_alikes(pages)
        return Grouping(
            len(untyped), 0, 0, [[members[at] for at in own] for own in groups], [members[at] for at in odd]
        )

    def _kept(self, key: tuple[str, int]) -> np.ndarray | None:
        with suppress(OSError, ValueError, EOFError):
            return self._terms[key] if key in self._terms else np.load(self._store.terms(*key))
        return None

    def _read(self, keys: list[tuple[str, int]], bundles: dict[str, Bundle]) -> None:
        deadline, settings = time.monotonic() + READ_SECONDS, self._intake.model().card.reading

        def tasks() -> Iterator[tuple[Bundle, tuple[int, ...]]]:
            for id, own in groupby(keys, lambda key: key[0]):
                for numbers in batched((page for _, page in own), TASK_PAGES, strict=False):
                    if time.monotonic() > deadline:
                        return
                    yield bundles[id], numbers

        def start(task: tuple[Bundle, tuple[int, ...]]) -> Any:
            return self._workers.submit(terms_on, self._intake.source(task[0]), task[1], settings)

        with closing(ahead(start, tasks(), 2 * self._workers.count)) as started:
            for (bundle, numbers), future in started:
                for page, terms in zip(numbers, future.result(), strict=True):
                    self._terms[bundle.id, page] = terms
                    if not bundle.locked:  # the hashes of its words would give much of it away
                        with replacing(self._store.terms(bundle.id, page)) as draft, draft.open("wb") as file:
                            np.save(file, terms)


def _members(bundle: Bundle, whole: bool) -> Iterator[Member]:
    suggested, page_of = {document["first_page"]: document for document in bundle.suggested}, opening_page(bundle)
    # Where a person has said that each file is one document, or has accepted it, the model's doubts are moot.
    settled = bundle.status == "accepted" or (whole and not bundle.touched)
    chances = {} if settled else dict(enumerate(bundle.start_chance, 1)) | dict.fromkeys(bundle.checked, 0.0)
    for id, first, last in map(astuple, untyped_in(bundle, whole)):
        chance, doubted = max(((chances.get(page, 0), page) for page in range(first + 1, last + 1)), default=(0, 0))
        title = suggested.get(first, {}).get("title")
        yield Member(id, bundle.name, first, last, page_of(first, last), doubted if chance > DOUBTED else None, title)
