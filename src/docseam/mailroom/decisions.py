"""What a person may do to bundles. The training source changes in the same step, or nothing does."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, TypedDict

from docseam.errors import CheckFailed, UsageError
from docseam.mailroom.reviewed import Reviewed
from docseam.mailroom.store import UNKNOWN, Bundle, Conflict, Records, Store

log = logging.getLogger("docseam")
STALE = "this bundle was changed elsewhere in the meantime: load it again"
REGROUP = "some of these documents were changed elsewhere in the meantime: group them again"


@dataclass(frozen=True)
class Place:
    id: str  # of the bundle
    first_page: int
    last_page: int


class Change(TypedDict):
    """What naming did to a bundle's documents, status and `touched`, which is all that undoing it takes."""

    id: str
    before: dict[str, Any]
    after: dict[str, Any]


class Decisions:
    def __init__(self, store: Store, reviewed: Reviewed) -> None:
        self._store, self._reviewed = store, reviewed

    def save(self, id: str, revision: int, documents: list[dict[str, Any]], checked: list[int], accepted: bool) -> int:
        """Return the new revision."""
        decided = {"documents": documents, "checked": checked, "status": "accepted" if accepted else "ready"}
        with self._store.changing() as records:
            bundle = records.get(id, "review")
            if _has(bundle, decided):  # a repeat, after an answer got lost
                return bundle.revision
            if bundle.revision != revision or bundle.status not in ("ready", "accepted"):
                raise Conflict(STALE)
            self._apply(records, [(bundle, decided | {"touched": True})])
        return revision + 1

    def name(self, places: Sequence[Place], kind: str) -> list[Change]:
        """Give a type to documents that have none, and return what that changed."""
        if kind == UNKNOWN:
            raise UsageError("these documents are unknown already: give them a name, or skip the group")
        wanted = defaultdict(list)
        for place in places:
            wanted[place.id].append(place)
        with self._store.changing() as records:
            bundles = [records.get(id, "review") for id in wanted]
            changes = [(bundle, _named(bundle, wanted[bundle.id], kind)) for bundle in bundles]
            self._apply(records, changes)
        return [Change(id=old.id, before={key: getattr(old, key) for key in new}, after=new) for old, new in changes]

    def undo(self, changes: Sequence[Change]) -> None:
        """Take a name back, unless one of its bundles has been changed since."""
        with self._store.changing() as records:
            bundles = [(records.get(change["id"], "review"), change) for change in changes]
            if not all(_has(bundle, change["after"]) for bundle, change in bundles):
                raise Conflict(REGROUP)
            self._apply(records, [(bundle, change["before"]) for bundle, change in bundles])

    def remove(self, id: str, revision: int) -> None:
        """Delete a bundle's record and its labels."""
        with self._store.changing() as records:
            bundle = records.get(id, "review")
            if bundle.touched and bundle.revision != revision:
                raise Conflict(STALE)
            records.delete(id)
            if any(bundle.teaching()):
                self._reviewed.update({}, [bundle])

    def mend(self) -> None:
        """Put back the labels that the source lacks, as it may after a crash."""
        try:
            with self._store.changing() as records:
                lacking = self._reviewed.lacking([bundle for bundle in records.opened() if any(bundle.teaching())])
                self._reviewed.update({self._store.original(bundle.id): bundle for bundle in lacking})
        except (CheckFailed, OSError) as error:
            log.warning("Accepted bundles could not be checked: %s", error)

    def _apply(self, records: Records, changes: Sequence[tuple[Bundle, dict[str, Any]]]) -> None:
        taught, withdrawn = {}, []
        for old, columns in changes:
            new = replace(old, **columns)
            if (last := new.documents[-1]["first_page"]) > old.pages:
                raise UsageError(f"no document can start on page {last} of {old.pages}")
            records.update(old.id, **columns)
            if any(new.teaching()):
                taught[self._store.original(old.id)] = new
            elif any(old.teaching()):
                withdrawn.append(old)
        self._reviewed.update(taught, withdrawn)


def untyped_in(bundle: Bundle, whole: bool) -> list[Place]:
    """Return a bundle's documents that have no type. With `whole`, the model's cuts in it do not count."""
    places = [Place(bundle.id, first, last) for first, last, kind in bundle.spans() if kind == UNKNOWN]
    return [Place(bundle.id, 1, bundle.pages)] if whole and places and not bundle.touched else places


def _has(bundle: Bundle, columns: dict[str, Any]) -> bool:
    return all(getattr(bundle, name) == value for name, value in columns.items())


def _named(bundle: Bundle, places: list[Place], kind: str) -> dict[str, Any]:
    """A bundle is accepted with its last name, unless that would deliver cuts which nobody has looked at."""
    if bundle.status not in ("ready", "accepted"):
        raise Conflict(REGROUP)
    if places == untyped_in(bundle, True) == [Place(bundle.id, 1, bundle.pages)]:
        documents: list[dict[str, Any]] = [{"first_page": 1}]
    elif set(places) <= set(untyped_in(bundle, False)):
        documents = bundle.documents
    else:
        raise Conflict(REGROUP)
    starts, named = {place.first_page for place in places}, {"type": kind, "state": "group"}
    documents = [document | named if document["first_page"] in starts else document for document in documents]
    done = bundle.delivery != "due" and all(document.get("state") == "group" for document in documents)
    return {"documents": documents, "status": "accepted" if done else bundle.status, "touched": True}
