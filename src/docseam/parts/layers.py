"""The layers of a part. A viewer shows a layer that is not listed, even one that the source hid."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pikepdf import Array, Dictionary

from docseam.parts.copying import Copier, Key, dictionaries, elements, entry


class Layers:
    def __init__(self, root: Any) -> None:
        properties = root.get("/OCProperties")
        self.settings = entry(properties, "/D")
        self.rules = dictionaries(entry(self.settings, "/AS"))
        lists = {(key, 0): entry(self.settings, key) for key in ("/ON", "/OFF", "/Locked", "/Order")}
        lists["/OCGs", 0] = entry(properties, "/OCGs")
        lists |= {("/AS", i): rule.get("/OCGs") for i, rule in enumerate(self.rules)}
        lists |= {("/RBGroups", i): g for i, g in enumerate(elements(entry(self.settings, "/RBGroups")))}
        # Where each layer is listed, so that a part costs nothing for the layers of other parts.
        self.places: dict[Key, list[tuple[tuple[str, int], int]]] = defaultdict(list)
        for name, layers in lists.items():
            for rank, layer in enumerate(_flattened(layers)):
                self.places[layer.objgen].append((name, rank))

    def copy(self, copier: Copier, named: bool) -> None:
        """List the layers that were copied. PDF/A wants their settings `named`."""
        lists: dict[tuple[str, int], Array] = defaultdict(Array)
        places = sorted((place, key) for key in copier.layers for place in self.places[key])
        for (name, _), key in places:
            lists[name].append(copier.layers[key])
        listed = lists.pop(("/OCGs", 0), None)
        if listed is None:
            return
        settings = copier.take(Dictionary(), self.settings, ("/BaseState", "/Intent", "/ListMode"))
        if named:
            settings.Name = "Default"
        for (kind, index), layers in lists.items():
            if kind == "/AS":
                rule = copier.take(Dictionary(OCGs=layers), self.rules[index], ("/Event", "/Category"))
                settings[kind] = Array([*elements(settings.get(kind)), rule])
            elif kind == "/RBGroups":
                settings[kind] = Array([*elements(settings.get(kind)), layers])
            else:
                settings[kind] = layers
        copier.out.Root.OCProperties = Dictionary(OCGs=listed, D=settings)


def _flattened(layers: Any) -> Iterator[Any]:
    """Without the headings between them, which may name other documents."""
    for item in elements(layers):
        yield from [item] if isinstance(item, Dictionary) else _flattened(item)
