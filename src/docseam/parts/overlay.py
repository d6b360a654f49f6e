"""Lays a text layer over a copied page, as text that is found and selected but never drawn."""

from typing import Any

import pikepdf


def rotation(page: Any) -> int:
    """Return the degrees, clockwise, by which a viewer turns the page."""
    return round(page.get_int("/Rotate", 0) / 90) * 90 % 360


def lay_in(out: pikepdf.Pdf, layers: list[tuple[Any, bytes]]) -> None:
    """Add to each page of `out` its text layer."""
    if layers:
        raise NotImplementedError("text layers cannot be laid in yet")
