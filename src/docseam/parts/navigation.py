"""Destinations, bookmarks and page labels: indexed once for a file, then looked up for each part."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, String

from docseam.parts.copying import Copier, Key, dictionaries, elements, entry


def tree_items(root: Any, leaves: str) -> Iterator[tuple[Any, Any]]:
    """Yield the pairs in a name or number tree, even one that is unsorted or has a loop."""
    stack, seen = [root] if isinstance(root, Dictionary) else [], set()
    while stack:
        node = stack.pop()
        if not node.is_indirect or node.objgen not in seen:
            seen.add(node.objgen)
            pairs = elements(node.get(leaves))
            yield from zip(pairs[::2], pairs[1::2], strict=False)
            stack += reversed(dictionaries(node.get("/Kids")))


@dataclass
class Bookmark:
    item: Any
    order: int
    parent: Bookmark | None
    span: tuple[int, int] | None  # the first and last page that a part must hold to get this bookmark


class Navigation:
    def __init__(self, pdf: pikepdf.Pdf, pages: list[Key]) -> None:
        self.root, self.pages, self._pdf = pdf.Root, pages, pdf

    def page(self, index: int) -> Any:
        """Return the page at this index, counted from 0."""
        if not isinstance(page := self._pdf.get_object(self.pages[index]), Dictionary):
            raise pikepdf.PdfError(f"page {index + 1} is missing")  # MuPDF, which listed it, forgives more
        return page

    def resolve(self, destination: Any) -> list[Any] | None:
        """Return a destination of any form as [page, how to show it...]."""
        if isinstance(destination, String | Name):
            destination = self._named.get(_spelling(destination))
        if isinstance(destination, Dictionary):
            destination = destination.get("/D")
        found = elements(destination)
        if found and isinstance(found[0], int) and 0 <= found[0] < len(self.pages):
            found[0] = self.page(found[0])
        return found if found and isinstance(found[0], Dictionary) else None

    def copy_bookmarks(self, copier: Copier, pages: range) -> None:
        """Copy the bookmarks that lead to a copied page. One whose parent belongs to another part moves up."""
        marks = [
            mark
            for first in pages
            for last, mark in self._bookmarks.get(first, ())
            if last in pages and (last > first or self.pages[first] in copier.copies)
        ]
        if not marks:
            return
        nodes = {-1: copier.out.make_indirect(Dictionary(Type=Name.Outlines))}
        children = defaultdict(list)
        for mark in sorted(marks, key=lambda mark: mark.order):
            parent = mark.parent
            while parent and parent.order not in nodes:
                parent = parent.parent
            node = copier.take(Dictionary(), mark.item, ("/Title", "/C", "/F", "/A"))
            if (target := copier.destination(mark.item.get("/Dest"))) is not None:
                node.Dest = target
            node = nodes[mark.order] = copier.out.make_indirect(node)
            children[parent.order if parent else -1].append(node)
        closed = {mark.order for mark in marks if mark.item.get_int("/Count", 0) < 0}
        for order in sorted(children, reverse=True):
            kids, node = children[order], nodes[order]
            shown = sum(1 + max(0, kid.get("/Count", 0)) for kid in kids)
            node.First, node.Last, node.Count = kids[0], kids[-1], -shown if order in closed else shown
            for kid in kids:
                kid.Parent = node
            for before, after in pairwise(kids):
                before.Next, after.Prev = after, before
        copier.out.Root.Outlines = nodes[-1]

    def copy_labels(self, copier: Copier, pages: list[int]) -> None:
        """Give each page the label that it had, such as "iv" or "A-3"."""
        if not self._labels:
            return
        numbers: list[Any] = []
        for place, page in enumerate(pages):
            start, rule = self._labels[bisect_right(self._labels, page, key=lambda rule: rule[0]) - 1]
            if page == start or not place or pages[place - 1] != page - 1:
                label = Dictionary(St=rule.get_int("/St", 1) + page - start)
                numbers += [place, copier.take(label, rule, ("/S", "/P"))]
        copier.out.Root.PageLabels = Dictionary(Nums=Array(numbers))

    @cached_property
    def _labels(self) -> list[tuple[int, Any]]:
        pairs = tree_items(self.root.get("/PageLabels"), "/Nums")
        rules = {at: rule for at, rule in pairs if isinstance(at, int) and isinstance(rule, Dictionary)}
        return sorted(({0: Dictionary(S=Name.D)} | rules).items()) if rules else []

    @cached_property
    def _named(self) -> dict[bytes, Any]:
        pairs = tree_items(entry(self.root, "/Names", "/Dests"), "/Names")
        named = {_spelling(name): target for name, target in pairs if isinstance(name, String | Name)}
        if isinstance(older := self.root.get("/Dests"), Dictionary):
            named |= {name[1:].encode(errors="surrogateescape"): target for name, target in older.items()}
        return named

    @cached_property
    def _bookmarks(self) -> dict[int, list[tuple[int, Bookmark]]]:
        """Each bookmark with the last page of its span, by the first."""
        marks = list(self._walk_outline())
        # One that leads to no page goes with all that is below it, or else with what is above it.
        unplaced = {mark.order for mark in marks if mark.span is None}
        for mark in reversed(marks):
            if mark.span and mark.parent and mark.parent.order in unplaced:
                ends = (*mark.span, *(mark.parent.span or ()))
                mark.parent.span = (min(ends), max(ends))
        by_page = defaultdict(list)
        for mark in marks:
            mark.span = mark.span or (mark.parent and mark.parent.span) or (0, len(self.pages) - 1)
            by_page[mark.span[0]].append((mark.span[1], mark))
        return by_page

    def _walk_outline(self) -> Iterator[Bookmark]:
        first = entry(self.root, "/Outlines", "/First")
        numbers = {} if first is None else {key: number for number, key in enumerate(self.pages)}
        stack: list[tuple[Any, Bookmark | None]] = [(first, None)]
        seen: set[tuple[int, int]] = set()
        while stack:
            item, parent = stack.pop()
            if not isinstance(item, Dictionary) or item.objgen in seen:
                continue
            seen.add(item.objgen)
            destination = item.get("/Dest")
            if destination is None and entry(item, "/A", "/S") == Name.GoTo:
                destination = entry(item, "/A", "/D")
            found = self.resolve(destination)
            page = numbers.get(found[0].objgen) if found else None
            mark = Bookmark(item, len(seen), parent, None if page is None else (page, page))
            yield mark
            stack += [(item.get("/Next"), parent), (item.get("/First"), mark)]


def _spelling(name: Any) -> bytes:
    return bytes(name)[1:] if isinstance(name, Name) else bytes(name)
