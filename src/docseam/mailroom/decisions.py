"""What a person may do to a bundle. The training source changes in the same step, or nothing does."""

import logging
from dataclasses import replace
from typing import Any

from docseam.errors import CheckFailed, UsageError
from docseam.mailroom.reviewed import Reviewed
from docseam.mailroom.store import Conflict, Store

log = logging.getLogger("docseam")
STALE = "this bundle was changed elsewhere in the meantime: load it again"


class Decisions:
    def __init__(self, store: Store, reviewed: Reviewed) -> None:
        self._store, self._reviewed = store, reviewed

    def save(self, id: str, revision: int, documents: list[dict[str, Any]], accepted: bool) -> int:
        """Returns the new revision."""
        status = "accepted" if accepted else "ready"
        with self._store.changing() as records:
            bundle = records.get(id, "review")
            if (bundle.documents, bundle.status) == (documents, status):  # a repeat, after an answer got lost
                return bundle.revision
            if bundle.revision != revision or bundle.status not in ("ready", "accepted"):
                raise Conflict(STALE)
            if documents[-1]["first_page"] > bundle.pages:
                raise UsageError(f"no document can start on page {documents[-1]['first_page']} of {bundle.pages}")
            records.update(id, documents=documents, status=status, touched=True)
            if accepted:
                self._reviewed.add(replace(bundle, documents=documents), self._store.original(id))
            elif bundle.status == "accepted":
                self._reviewed.withdraw(bundle)
        return revision + 1

    def remove(self, id: str, revision: int) -> None:
        with self._store.changing() as records:
            bundle = records.get(id, "review")
            if bundle.touched and bundle.revision != revision:
                raise Conflict(STALE)
            records.delete(id)
            if bundle.status == "accepted":
                self._reviewed.withdraw(bundle)

    def mend(self) -> None:
        """Put back the accepted bundles that the source lacks, as it may after a crash."""
        try:
            with self._store.changing() as records:
                accepted = [row["id"] for row in records.listed("review") if row["status"] == "accepted"]
                for id in self._reviewed.lacking(accepted):
                    self._reviewed.add(records.get(id, "review"), self._store.original(id))
        except (CheckFailed, OSError) as error:
            log.warning("Accepted bundles could not be checked: %s", error)
