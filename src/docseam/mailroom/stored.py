"""Turns a result into a bundle's record, and the record, as people have corrected it, back into a result."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from docseam.corpus.naming import folded
from docseam.mailroom.store import Bundle, State
from docseam.splitting.documents import Document
from docseam.splitting.result import Result

_PAGE_LISTS = ("blank_pages", "separator_pages", "turned_pages")


def columns_of(result: Result) -> dict[str, Any]:
    """Return what a bundle's record keeps of a model's result."""
    return {
        "model_name": result.model,
        "confidence": min(document.confidence for document in result.documents),
        "flagged": sum(document.needs_review for document in result.documents),
        "documents": [{"first_page": document.first_page, "type": document.type} for document in result.documents],
        "suggested": result.storable().to_json()["documents"],
        "start_chance": result.start_chance,
        "turns": result.turns,
    }


def result_of(bundle: Bundle) -> Result:
    """Return the documents as decided so far. What a person has chosen or accepted is certain."""
    suggested = {document.first_page: document for document in map(Document.from_json, bundle.suggested)}
    marked = {name: {page for one in suggested.values() for page in getattr(one, name)} for name in _PAGE_LISTS}

    def document(first: int, last: int, kind: str, state: State | None) -> Document:
        own, accepted = suggested.get(first), bundle.status == "accepted"
        if own and (own.last_page, own.type) == (last, kind) and not (accepted or state):
            return own
        pages: dict[str, Any] = {
            name: tuple(page for page in range(first, last + 1) if page in all) for name, all in marked.items()
        }
        decided = Document(first, last, kind, 1.0, False, **pages)
        if state == "proposed" and not accepted:
            decided = replace(decided, confidence=0.0, needs_review=True, review_reasons=("proposed type",))
        return replace(decided, title=own.title, date=own.date, likely_type=own.likely_type) if own else decided

    states = (start.get("state") for start in bundle.documents)
    return Result(
        bundle.name,
        bundle.pages,
        tuple(bundle.warnings),
        tuple(document(*span, state) for span, state in zip(bundle.spans(), states, strict=True)),
        bundle.model_name or bundle.model or "none",
        turns=tuple(bundle.turns),
        locked=bool(bundle.locked),
    )


def opening_page(bundle: Bundle) -> Callable[[int, int], int]:
    """Return what gives, from a document's first and last page, the first on which there is something."""
    empty = {page for one in bundle.suggested for page in (*one["blank_pages"], *one.get("separator_pages", ()))}
    return lambda first, last: next((page for page in range(first, last + 1) if page not in empty), first)


def under_new_names(document: dict[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """Return a document with its types renamed. The keys of `names` are folded."""
    present = (key for key in ("type", "likely_type") if document.get(key))
    return document | {key: names.get(folded(document[key]), document[key]) for key in present}


def retyped(columns: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    """Return a record's two lists of documents, with their types renamed."""
    return {name: [under_new_names(one, names) for one in columns[name]] for name in ("documents", "suggested")}
