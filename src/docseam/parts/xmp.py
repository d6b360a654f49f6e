"""A PDF's XMP metadata as a tree that can be pruned, with all else left as its writer spelt it."""

from collections.abc import Callable, Iterator
from typing import Any

DC, PDF, XMP = "{http://purl.org/dc/elements/1.1/}", "{http://ns.adobe.com/pdf/1.3/}", "{http://ns.adobe.com/xap/1.0/}"
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_SCHEMAS = "{http://www.aiim.org/pdfa/ns/extension/}schemas"
_SCHEMA_URI = "{http://www.aiim.org/pdfa/ns/schema#}namespaceURI"


class Xmp:
    """Properties are named as `{namespace}name`."""

    def __init__(self, packet: bytes) -> None:
        self._root = parse_xml(packet)

    def get(self, name: str) -> str:
        """Return a property's first value, or an empty string."""
        return next(iter(self.values(name)), "")

    def values(self, name: str) -> list[str]:
        """Return every text in a property, which may be a list."""
        return [value for holder in self._descriptions() for value in _values(holder, name)]

    def names(self) -> list[str]:
        """Return the name of every property."""
        return [name for holder in self._descriptions() for name in _names(holder)]

    def keep(self, wanted: Callable[[str], bool]) -> None:
        """Remove the properties that are not `wanted`, and the declarations of the schemas that only they used."""
        before = self._namespaces()
        for holder in self._descriptions():
            for name in _names(holder):
                if name != _SCHEMAS and not wanted(name):
                    holder.attrib.pop(name, None)
                    for child in holder.findall(name):
                        holder.remove(child)
        unused = before - self._namespaces()  # the pages' own metadata may rest on the other declarations
        for holder in self._descriptions():
            for schema in holder.findall(f"{_SCHEMAS}/{_RDF}Bag/{_RDF}li"):
                if any(unused.intersection(_values(node, _SCHEMA_URI)) for node in schema.iter("*")):
                    schema.getparent().remove(schema)

    def packet(self) -> bytes:
        """Return the metadata as UTF-8."""
        from lxml import etree

        etree.cleanup_namespaces(self._root)
        packet: bytes = etree.tostring(self._root.getroottree(), encoding="utf-8")
        return packet

    def _namespaces(self) -> set[str]:
        return {name[1:].partition("}")[0] for name in self.names()}

    def _descriptions(self) -> Iterator[Any]:
        for holder in () if self._root is None else self._root.iter(f"{_RDF}RDF"):
            yield from holder.iterfind("*")


def parse_xml(data: bytes) -> Any:
    """Return the root of as much as can be read, or None. Entities are not expanded, and nothing is fetched."""
    from lxml import etree  # most files need not load it

    try:
        return etree.fromstring(data, etree.XMLParser(recover=True, resolve_entities=False, remove_comments=True))
    except etree.XMLSyntaxError:
        return None


def _names(holder: Any) -> list[str]:
    names = [*holder.attrib, *(child.tag for child in holder.findall("*"))]
    return [name for name in names if not name.startswith(_RDF)]


def _values(holder: Any, name: str) -> list[str]:
    texts = [holder.get(name, ""), *(text for child in holder.findall(name) for text in child.itertext())]
    return [text.strip() for text in texts if text.strip()]
