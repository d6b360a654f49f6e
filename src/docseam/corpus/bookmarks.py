"""Takes a bundle's documents from its top-level bookmarks."""

from docseam.corpus.labels import BOOKMARKS, Span
from docseam.corpus.naming import folded, type_name
from docseam.errors import InputRefused
from docseam.pages.opening import Input


def bookmarked_spans(bundle: Input, kind: str) -> list[Span]:
    """Return a document of the type `kind` for each bookmark, and one without a type for the pages before the first."""
    with bundle.open() as document:
        outline = document.get_toc()
    starts: dict[int, str] = {}
    waiting = None  # a top-level bookmark that is only a heading starts where the first one below it leads
    for level, title, page in outline:
        if level == 1 and waiting is not None:
            break
        waiting = title if level == 1 else waiting
        if waiting is not None and 1 <= page <= bundle.pages:
            starts.setdefault(page, type_name(waiting) if folded(kind) == BOOKMARKS else kind)
            waiting = None
    if waiting is not None or not starts:
        fault = "has no bookmarks" if waiting is None else "has a top-level bookmark that leads to none of its pages"
        raise InputRefused(f"{fault}: give its pages in the label table")
    firsts = sorted({1, *starts})
    ends = [*firsts[1:], bundle.pages + 1]
    return [Span(first, end - 1, starts.get(first, "")) for first, end in zip(firsts, ends, strict=True)]
