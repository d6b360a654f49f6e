"""The form of a part: the fields that have a widget on its pages, and no value of any other field."""

from collections import defaultdict
from functools import cached_property
from typing import Any

from pikepdf import Array, Dictionary, Name, String

from docseam.parts.copying import Copier, Key, dictionaries, elements, entry, inherited, lineage, uses_in

_VALUES = {"/V", "/DV", "/RV", "/Opt", "/I"}


def is_signed(field: Any) -> bool:
    """Return whether the field holds a digital signature."""
    return inherited(field, "/FT") == Name.Sig and isinstance(inherited(field, "/V"), Dictionary)


class Form:
    def __init__(self, root: Any) -> None:
        self.source = root.get("/AcroForm")

    def has_signature(self) -> bool:
        """Return whether the file is signed, also by a signature that is on no page."""
        flagged = entry(self.source, "/SigFlags")
        return bool(flagged) and any(map(is_signed, dictionaries(self.source.get("/Fields"))))

    def copy(self, copier: Copier, widgets: list[tuple[Any, Any]]) -> None:
        """Fill the reserved copy of each widget, and build the field tree above them."""
        if not widgets:
            return
        nodes: dict[Key, tuple[Any, Any]] = {}  # all by the number of the copy: a widget may have none
        kids: dict[Key | None, list[Key]] = defaultdict(list)
        values: dict[Key, set[str]] = defaultdict(set)
        for widget, reserved in widgets:
            chain = [(widget, reserved), *((up, copier.reserve(up)) for up in list(lineage(widget))[1:])]
            wanted = _wanted_values(widget)
            for level, (node, copy) in enumerate(chain, 1):
                if copy.objgen not in nodes:
                    nodes[copy.objgen] = node, copy
                    kids[chain[level][1].objgen if level < len(chain) else None].append(copy.objgen)
                values[copy.objgen] |= wanted
                if level < len(chain) and "/T" in node:  # the same key further up is only for other fields to inherit
                    wanted = wanted.difference(node.keys())

        copier.borrowed = set()
        for key, (node, copy) in nodes.items():
            copier.fill(copy, node, skip={"/Kids", *(_VALUES - values[key])})
            if key in kids:
                copy.Kids = Array(nodes[kid][1] for kid in kids[key])
                _align_options(node, copy, [nodes[kid][0] for kid in kids[key]])

        form = Dictionary(Fields=Array(nodes[key][1] for key in kids[None]))
        copier.take(form, self.source, ("/DA", "/Q", "/NeedAppearances"))
        styles = [entry(node, "/DA") for node in (self.source, *(node for node, _ in nodes.values()))]
        fonts = uses_in(b" ".join(bytes(style) for style in styles if isinstance(style, String)))
        form.DR = copier.resources(entry(self.source, "/DR"), [], fonts | copier.borrowed)
        ranks = self._calculation_order
        calculated = {ranks[node.objgen]: copy for node, copy in nodes.values() if node.objgen in ranks}
        if calculated:
            form.CO = Array(calculated[rank] for rank in sorted(calculated))
        copier.out.Root.AcroForm = copier.out.make_indirect(form)

    @cached_property
    def _calculation_order(self) -> dict[Key, int]:
        return {field.objgen: rank for rank, field in enumerate(dictionaries(entry(self.source, "/CO")))}


def _wanted_values(widget: Any) -> set[str]:
    states = entry(widget, "/AP", "/N")
    if inherited(widget, "/FT") != Name.Btn or not isinstance(states, Dictionary):
        return _VALUES
    # A group of buttons can span pages, and its value names the one that is chosen.
    chosen = {key: inherited(widget, key) for key in ("/V", "/DV")}
    return _VALUES - {k for k, v in chosen.items() if isinstance(v, Name) and v != Name.Off and v not in states}


def _align_options(field: Any, copy: Any, kept: list[Any]) -> None:
    """A group of buttons lists one export value for each of its widgets, in their order."""
    if "/Opt" in copy and inherited(field, "/FT") == Name.Btn:
        widgets = (kid.objgen for kid in dictionaries(field.get("/Kids")))
        options = dict(zip(widgets, elements(copy.Opt), strict=False))
        copy.Opt = Array(options.get(widget.objgen, "") for widget in kept)
