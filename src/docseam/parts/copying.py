"""Copy what some pages need into another PDF, and nothing that belongs to the other pages.

A PDF is a graph in which a few steps lead from any page to all the others: through shared resources,
links, replies, field trees and threads. The libraries' own page copies follow many of those steps, and
pruning afterwards costs time in proportion to the whole file for every part. This copy stops at them.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any

import pikepdf
from pikepdf import Array, Dictionary, Name, Object, Stream, String

from docseam.parts.fonts import LEAST_BYTES, Program, trimmed

Key = tuple[int, int]
Use = tuple[bytes, bytes]  # a name in a content stream, and b"Do" if it is drawn as an XObject

# Every name that is written counts as used. That is many times faster than parsing, and never too few.
_USE = re.compile(rb"(/[^\s\0/\[\]<>(){}%]*+)(?:(?:[\s\0]|%[^\r\n]*+)++(Do))?")
_IMPLIED = {(b"/DefaultGray", b""), (b"/DefaultRGB", b""), (b"/DefaultCMYK", b"")}
_SCALARS = (Name, String)  # most of what is copied
_CATEGORIES = ("/XObject", "/Font", "/ExtGState", "/ColorSpace", "/Pattern", "/Shading", "/Properties")
_WHOLE_FILE_TYPES = {"/Catalog", "/Pages", "/Page", "/StructTreeRoot", "/StructElem", "/Thread", "/Bead"}
_TAG_NUMBERS = ("/StructParent", "/StructParents")
# Editors' private data can hold the whole file; the others point into the structure tree.
_NEVER = {"/PieceInfo", "/SD", *_TAG_NUMBERS}
# Every name for which the copier does more than copy.
_NEEDS_CARE = {*_WHOLE_FILE_TYPES, *_NEVER, "/Parent", "/FT", "/Kids", "/Rect", "/GoTo", "/Dest", "/OCG"}
_NEEDS_CARE |= {"/CharProcs", "/Form", "/BBox", "/Resources"}
_CARE = re.compile(f"/(?:{'|'.join(sorted(name[1:] for name in _NEEDS_CARE))}) ".encode())
_REFERENCE = re.compile(rb" (\d{1,9}) (\d{1,5}) R")


def entry(holder: Any, *path: str) -> Any:
    """Return the value at a path of keys, or None where a careless writer left something else on the way."""
    for key in path:
        if not isinstance(holder, Dictionary | Stream):
            return None
        holder = holder.get(key)
    return holder


def elements(array: Any) -> list[Any]:
    """Return an array's items, or none if it is no array."""
    return list(array) if isinstance(array, Array) else []


def dictionaries(array: Any) -> list[Any]:
    """Return the dictionaries among an array's items."""
    return [item for item in elements(array) if isinstance(item, Dictionary)]


def lineage(node: Any) -> Iterator[Any]:
    """Yield a page or a field, and then its ancestors."""
    seen = set()
    while isinstance(node, Dictionary) and node.objgen not in seen:
        seen.add(node.objgen)
        yield node
        node = node.get("/Parent")


def inherited(node: Any, key: str) -> Any:
    """Return a page's or a field's own value, or else that of its nearest ancestor."""
    if isinstance(node, Dictionary) and (own := node.get(key)) is not None:
        return own
    return next((holder[key] for holder in lineage(node) if key in holder), None)


def uses_in(content: bytes) -> set[Use]:
    """Return every name that is written in a content stream."""
    return set(_USE.findall(content))


class Copier:
    """Copies into `out`. A page, annotation or field is copied only if it was `reserve`d first.

    With `in_place`, `out` is the source opened once more, and images stay on disk until it is saved.
    A font of more than `font_bytes` is trimmed if it can be.
    """

    def __init__(
        self,
        source: pikepdf.Pdf,
        out: pikepdf.Pdf,
        resolve: Callable[[Any], list[Any] | None],
        in_place: bool,
        font_bytes: float,
    ) -> None:
        self._source, self.out, self._in_place, self._font_bytes = source, out, in_place, font_bytes
        self._programs: dict[Program, Stream] = {}
        self.copies: dict[Key, Any] = {}
        self.layers: dict[Key, Object] = {}
        self.borrowed: set[Use] = set()  # names that what was just copied expects its container to define
        self.unpruned = False
        self.tag_numbers: list[tuple[Any, str, Any]] = []  # a copy, a key and its value, should the tags follow
        self._borrowed_by: dict[Key, set[Use]] = {}
        self._resolve = resolve

    def reserve(self, source: Any) -> Any:
        """Return the object that stands for `source` in the copy, to be filled later."""
        if source.objgen in self.copies:
            return self.copies[source.objgen]
        return self._remember(source, self.out.make_indirect(Dictionary()))

    def fill(self, target: Any, source: Any, skip: Container[str] = ()) -> Any:
        """Return `target`, given copies of all entries of `source` but those to `skip`."""
        for key, value in source.items():
            if key not in skip and key not in _NEVER:
                if (copy := self.destination(value) if key == "/Dest" else self.copy(value)) is not None:
                    target[key] = copy
            elif key in _TAG_NUMBERS:
                self.tag_numbers.append((target, key, value))
        return target

    def take(self, target: Any, source: Any, keys: Iterable[str]) -> Any:
        """Return `target`, given copies of these entries of `source`."""
        for key in keys if isinstance(source, Dictionary | Stream) else ():
            if (value := source.get(key)) is not None:
                self._set(target, key, self.copy(value))
        return target

    def destination(self, destination: Any) -> Array | None:
        """Return an explicit destination, if the named or explicit one lies on a copied page."""
        found = self._resolve(destination)
        if found is None or found[0].objgen not in self.copies:
            return None
        return Array([self.copy(item) for item in found])

    def copy(self, source: Any) -> Any:
        """Return a copy of any value, or None if it belongs to other pages or to the whole file."""
        if not isinstance(source, Object):
            return source
        if isinstance(source, _SCALARS):
            return Object.parse(source.unparse(resolved=True)) if source.is_indirect else source
        key = source.objgen
        if not key[0] and isinstance(source, Array) and _is_flat(text := source.unparse()):
            return Object.parse(text)
        if key in self.copies:
            self.borrowed |= self._borrowed_by.get(key, set())
            return self.copies[key]
        outer, self.borrowed = self.borrowed, set()
        result = self._copy_new(source)
        if self.borrowed:
            self._borrowed_by[key] = self.borrowed
            outer |= self.borrowed
        self.borrowed = outer
        return result

    def resources(self, available: Any, streams: Iterable[Any], also: Iterable[Use] = ()) -> Dictionary:
        """Return the resources that `streams` use. Names not found among them are added to `borrowed`."""
        listed: Any = available if isinstance(available, Dictionary | Stream) else {}
        tables: dict[str, Any] = {
            name: table for name in _CATEGORIES if isinstance(table := listed.get(name), Dictionary)
        }
        try:
            pending = uses_in(b"\n".join(s.read_bytes() for s in streams if isinstance(s, Stream)))
        except pikepdf.PdfError, pikepdf.DataDecodingError:
            # Viewers draw what they can of a broken stream, so it may need any of them.
            self.unpruned = True
            names = [Name(key).unparse() for table in tables.values() for key in table]
            pending = {(name, verb) for name in names for verb in (b"", b"Do")}
        pending.update(also, _IMPLIED)
        kept: dict[str, Dictionary] = {}
        missing, done = self.borrowed, set()
        while pending:
            done |= pending
            self.borrowed = set()
            for use in sorted(pending):
                name, found = _name(use[0]), False
                for category, table in tables.items():
                    if (category == "/XObject") == bool(use[1]) and (value := table.get(name)) is not None:
                        if category not in kept:
                            kept[category] = Dictionary()
                        self._set(kept[category], name, self.copy(value))
                        found = True
                if not found and use not in _IMPLIED:
                    missing.add(use)
            pending = self.borrowed - done
        self.borrowed = missing
        return self.take(Dictionary(kept), available, ["/ProcSet"])

    def _copy_new(self, source: Any) -> Any:
        if isinstance(source, Stream):
            return self._copy_stream(source)
        if isinstance(source, Dictionary):
            return self._copy_dictionary(source)
        text = source.unparse(resolved=True)
        if not isinstance(source, Array) or _is_flat(text):
            plain = Object.parse(text)
            shared = source.is_indirect and isinstance(plain, Array)
            return self._remember(source, self.out.make_indirect(plain)) if shared else plain
        array = self._remember(source, self.out.make_indirect(Array())) if source.is_indirect else Array()
        array.extend([self.copy(item) for item in source])
        return array

    def _copy_dictionary(self, source: Any) -> Any:
        kind, action = str(source.get("/Type")), str(source.get("/S"))
        if kind in _WHOLE_FILE_TYPES or action == "/Thread" or _is_annotation_or_field(source):
            return None
        if action == "/GoTo":
            target = self.destination(source.get("/D"))
            return None if target is None else Dictionary(S=Name.GoTo, D=target)
        if kind == "/Font" and source.is_indirect and not self._in_place and _is_plain(self._source, source.objgen):
            return self._remember(source, self.out.copy_foreign(source))  # in a third of the time
        copy = self.reserve(source) if source.is_indirect else Dictionary()
        if kind == "/OCG":
            self.layers[source.objgen] = copy
        if kind == "/Font" and (program := trimmed(source, self._font_bytes)):
            return self._fill_font(copy, source, program)
        glyphs = source.get("/CharProcs")
        if not isinstance(glyphs, Dictionary):
            return self.fill(copy, source)
        return self._fill_drawing(copy, source, glyphs.values())

    def _fill_font(self, copy: Any, source: Any, program: Program) -> Any:
        """With a descriptor of its own, since a font with another encoding may share the source's."""
        if program not in self._programs:
            stream = self.out.make_stream(program.deflated, Filter=Name.FlateDecode, Length1=program.size)
            self._programs[program] = stream
        descriptor = self.fill(Dictionary(FontFile2=self._programs[program]), source.FontDescriptor, ["/FontFile2"])
        copy.FontDescriptor = self.out.make_indirect(descriptor)
        return self.fill(copy, source, skip=["/FontDescriptor"])

    def _copy_stream(self, source: Any) -> Any:
        # Not copy_foreign, which would keep all data in memory until the source is closed.
        copy = self.out.get_object(source.objgen) if self._in_place else self.out.make_stream(source.read_raw_bytes())
        self._remember(source, copy)
        if self._in_place:
            for key in set(copy.keys()) - {"/Length"}:
                del copy[key]
        if source.get("/Subtype") == Name.Form or "/BBox" in source or "/Resources" in source:
            return self._fill_drawing(copy, source, [source])
        return self.fill(copy, source, skip=("/Length",))

    def _fill_drawing(self, copy: Any, source: Any, streams: Iterable[Any]) -> Any:
        self.fill(copy, source, skip=("/Resources", "/Length"))
        resources = self.resources(source.get("/Resources"), streams)
        if "/Resources" in source:  # an empty table would hide the page's from a form that has none
            copy.Resources = resources
        return copy

    def _remember(self, source: Any, copy: Any) -> Any:
        if source.is_indirect:
            self.copies[source.objgen] = copy
        return copy

    @staticmethod
    def _set(target: Any, key: Any, value: Any) -> None:
        if value is not None:
            target[key] = value


def _is_flat(array: bytes) -> bool:
    return b" R" not in array and b"<<" not in array


def _is_plain(pdf: pikepdf.Pdf, key: Key) -> bool:
    """Whether all that an object leads to needs only copying, and is small enough to stay in memory."""
    pending, seen = {key}, set()
    while pending:
        seen.add(key := pending.pop())
        item: Any = pdf.get_object(key)
        if isinstance(item, Stream):
            if not 0 <= (item := item.stream_dict).get_int("/Length", -1) <= LEAST_BYTES:
                return False
            seen.add(item.get_raw("/Length").objgen)
        # A number or a name that is an object of its own is written out in its place.
        if not isinstance(item, Dictionary | Array) or _CARE.search(text := item.unparse(resolved=True)):
            return False
        if b" R" in text:
            pending |= {(int(number), int(age)) for number, age in _REFERENCE.findall(text)} - seen
    return True


def _name(token: bytes) -> Any:
    if token.isascii() and b"#" not in token and len(token) > 1:
        return token.decode()
    try:
        return Object.parse(token)
    except pikepdf.PdfError:  # bytes of an inline image or a string, which only look like a name
        return "/?"


def _is_annotation_or_field(node: Any) -> bool:
    return "/Parent" in node or "/FT" in node or "/Kids" in node or ("/Rect" in node and "/Subtype" in node)
