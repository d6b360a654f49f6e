"""Turns a result into a bundle's record, and the record, as people have corrected it, back into a result."""

from dataclasses import replace
from typing import Any

from docseam.mailroom.store import Bundle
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
    """Return the documents as decided so far. What a person has changed or accepted is certain."""
    suggested = {document.first_page: document for document in map(Document.from_json, bundle.suggested)}
    marked = {name: {page for one in suggested.values() for page in getattr(one, name)} for name in _PAGE_LISTS}

    def document(first: int, last: int, kind: str) -> Document:
        own = suggested.get(first)
        if own and (own.last_page, own.type) == (last, kind) and bundle.status != "accepted":
            return own
        pages: dict[str, Any] = {
            name: tuple(page for page in range(first, last + 1) if page in all) for name, all in marked.items()
        }
        decided = Document(first, last, kind, 1.0, False, **pages)
        return replace(decided, title=own.title, date=own.date, likely_type=own.likely_type) if own else decided

    documents = tuple(document(*span) for span in bundle.spans())
    model = bundle.model_name or bundle.model or "none"
    return Result(
        bundle.name,
        bundle.pages,
        tuple(bundle.warnings),
        documents,
        model,
        turns=tuple(bundle.turns),
        locked=bool(bundle.locked),
    )
