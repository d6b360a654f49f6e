"""Put one part together from a range of a bundle's pages, and save it."""

import hashlib
import hmac
import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import pikepdf
from pikepdf import Array, Dictionary, Name

from docseam.errors import InputRefused
from docseam.pages.damage import RESAVE
from docseam.pages.opening import Input
from docseam.parts.copying import Copier, Key, dictionaries, elements, entry, inherited
from docseam.parts.forms import Form, is_signed
from docseam.parts.layers import Layers
from docseam.parts.navigation import Navigation
from docseam.parts.overlay import LETTER, lay_in, rotation
from docseam.parts.properties import Properties
from docseam.parts.staging import PART_MARK
from docseam.parts.tags import Tags

if TYPE_CHECKING:
    from docseam.parts.part import Part

SIGNATURE_WARNING = (
    "the file is digitally signed, and no part can keep the signature valid: its visible mark is kept; "
    "keep the original as proof"
)
UNPRUNED_WARNING = (
    "a page's drawing commands are damaged, so its part keeps every image that the page lists, "
    "which may include those of other pages: check it before you pass it on"
)
HOLE_WARNING = "the file is damaged inside, and pages may lack text or images: check them, or get a new copy"
# A larger part is built inside the source, which takes little memory but time for the whole file.
_HELD_BYTES = 128 * 2**20
_FIXED = pikepdf.AnnotationFlag.read_only | pikepdf.AnnotationFlag.locked
_HIDDEN = pikepdf.AnnotationFlag.hidden
_INHERITED = ("/MediaBox", "/CropBox", "/Rotate")
_OWN = (
    *("/Contents", "/BleedBox", "/TrimBox", "/ArtBox", "/BoxColorInfo", "/UserUnit", "/Group", "/VP"),
    *("/Dur", "/Trans", "/AA", "/AF", "/Tabs", "/Metadata", "/OutputIntents"),
)


@contextmanager
def opened(source: Input) -> Iterator[pikepdf.Pdf]:
    """Yield the input's PDF. Damage that shows while it is open refuses the input."""
    try:
        with _open(source.pdf, source.password) as pdf:
            yield pdf
    except (pikepdf.PdfError, pikepdf.PasswordError, RecursionError) as error:
        raise InputRefused(f"is too damaged for its pages to be copied: {RESAVE}") from error


class _PatientWriter(io.BufferedWriter):
    """Keeps an error for later: qpdf aborts the whole process when a write fails, as on a full disk."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            if not self.failure:
                super().write(data)
        except OSError as error:
            self.failure = error
        return len(data)

    def flush(self) -> None:
        try:
            super().flush()
        except OSError as error:
            self.failure = error


class PartWriter:
    def __init__(self, source: Input, pdf: pikepdf.Pdf, keys: list[Key] | None) -> None:
        self.source, self.pdf = source, pdf
        keys = keys or [page.obj.objgen for page in pdf.pages]
        self.navigation, self.form, self.layers = Navigation(pdf, keys), Form(pdf.Root), Layers(pdf.Root)
        if len(self.navigation.pages) != source.pages:
            raise InputRefused(f"has a damaged list of pages, or changed while it was read: {RESAVE}")
        self.warnings: set[str] = set()
        self.properties, self.tags = Properties(source, pdf, self.warnings), Tags(pdf.Root)
        if self.form.has_signature() or entry(pdf.Root, "/Perms", "/DocMDP") is not None:
            self.warnings.add(SIGNATURE_WARNING)

    def write(self, part: Part, path: Path) -> None:
        """Write the part as a PDF at `path`."""
        encrypted = self.pdf.is_encrypted
        share = self.source.pdf.stat().st_size * len(part.pages) / self.source.pages
        in_place = share > _HELD_BYTES
        with self._blank(in_place) as out:
            copier = Copier(self.pdf, out, self.navigation.resolve, in_place, font_bytes=share)
            pdfa = self._assemble(copier, part)
            if copier.unpruned:
                self.warnings.add(UNPRUNED_WARNING)
            if any("not found in file" in message for message in self.pdf.get_warnings()):
                self.warnings.add(HOLE_WARNING)
            out.trailer[PART_MARK] = Name("/" + self._fingerprint(out) if encrypted else "/plain")
            compact = not pdfa.startswith("1")  # PDF/A-1 has no object streams
            if not in_place:  # qpdf writes a few bytes at a time, which is slow through Python
                self._save(out, held := io.BytesIO(), encrypted, compact)
                path.write_bytes(held.getbuffer())
                return
            with _PatientWriter(io.FileIO(path, "w")) as file:
                self._save(out, file, encrypted, compact)
            if file.failure:
                raise file.failure

    def _assemble(self, copier: Copier, part: Part) -> str:
        """Fill the copier's PDF, and return the level of PDF/A that it claims, if any."""
        span, indices = range(part.first_page, part.last_page + 1), [number - 1 for number in part.pages]
        sources = list(map(self.navigation.page, indices))
        copies = dict(zip(part.pages, self._copy_pages(copier, sources), strict=True))
        pdfa, tagged = self.properties.pdfa_of([*copies.values()]), self.properties.claims.need_tags
        if tagged:
            self.tags.copy(copier, {page.objgen for page in sources})
        if layers := [(copy, part.text_layers[n]) for n, copy in copies.items() if part.text_layers.get(n)]:
            lay_in(copier.out, layers, tagged)
        for number, copy in copies.items():
            if turns := part.turns.get(number, 0):
                copy.Rotate = (rotation(copy) - 90 * turns) % 360
        self.properties.copy(copier, span, pdfa)
        self.navigation.copy_bookmarks(copier, range(span.start - 1, span.stop - 1))
        self.navigation.copy_labels(copier, indices)
        self.layers.copy(copier, named=bool(pdfa))
        return pdfa

    def _copy_pages(self, copier: Copier, sources: list[Any]) -> list[Any]:
        copies = [copier.reserve(page) for page in sources]
        annotations = [
            [(a, copier.reserve(a)) for a in dictionaries(page.get("/Annots")) if _stays(a, copier)] for page in sources
        ]
        self.form.copy(copier, [pair for own in annotations for pair in own if _is_field(pair[0])])

        tree = copier.out.Root.Pages
        for page, copy, own in zip(sources, copies, annotations, strict=True):
            copy.Type, copy.Parent, copy.MediaBox = Name.Page, tree, LETTER
            copier.take(copy, page, _OWN)
            copier.tag_numbers.append((copy, "/StructParents", page.get("/StructParents")))
            for key in _INHERITED:
                if (value := inherited(page, key)) is not None:
                    copy[key] = copier.copy(value)
            copier.borrowed = set()
            for annotation, reserved in own:
                self._fill_annotation(copier, annotation, reserved)
                if "/P" in annotation:
                    reserved.P = copy
            if own:
                copy.Annots = Array(reserved for _, reserved in own)
            contents = page.get("/Contents")
            streams = elements(contents) or [contents]
            copy.Resources = copier.resources(inherited(page, "/Resources"), streams, copier.borrowed)
        tree.Kids, tree.Count = Array(copies), len(copies)
        return copies

    def _fill_annotation(self, copier: Copier, annotation: Any, copy: Any) -> None:
        if annotation.get("/Subtype") != Name.Widget:
            # The description of a link that led out of the part tells of another page.
            copier.fill(copy, annotation, ["/Contents"] if _leaves(annotation, copier) else [])
        elif is_signed(annotation):
            # As a field it would show as a broken signature, or as an invitation to sign.
            self.warnings.add(SIGNATURE_WARNING)
            copier.take(copy, annotation, ("/Rect", "/AP", "/AS", "/OC"))
            # PDF/A forbids hiding it, and has a signature without a look take no room.
            flags = annotation.get_int("/F", 0) | (_FIXED if "/AP" in copy or self.properties.claims.pdfa else _HIDDEN)
            copy.Type, copy.Subtype, copy.F = Name.Annot, Name.Stamp, int(flags)
        else:
            copier.copy(annotation.get("/AP"))  # already copied; notes what it borrows from this page

    def _blank(self, in_place: bool) -> pikepdf.Pdf:
        """A PDF without pages, encrypted as the source is: both passwords carry over, though we know one."""
        if in_place:
            pdf = _open(self.source.pdf, self.source.password)
            for key in set(pdf.trailer.keys()) - {"/Root", "/Encrypt", "/ID", "/Size"}:
                del pdf.trailer[key]
            for key in set(pdf.Root.keys()) - {"/Type"}:
                del pdf.Root[key]
            pdf.Root.Pages = pdf.make_indirect(Dictionary(Type=Name.Pages, Kids=Array(), Count=0))
            return pdf
        if self.pdf.is_encrypted:
            return _open(io.BytesIO(self._encrypted_blank), self.source.password)
        return pikepdf.new()

    @cached_property
    def _encrypted_blank(self) -> bytes:
        with self._blank(in_place=True) as pdf, io.BytesIO() as file:
            self._save(pdf, file, encrypted=True)
            return file.getvalue()

    def _fingerprint(self, out: pikepdf.Pdf) -> str:
        """Encrypted bytes differ on every run. This lets a rerun see that the content does not."""
        digest = hmac.new(self.pdf.encryption.encryption_key, digestmod=hashlib.sha256)
        for item in out.objects:
            if entry(item, "/Type") in (Name.XRef, Name.ObjStm):
                continue  # left from the empty PDF, and random
            if isinstance(item, pikepdf.Stream):
                digest.update(item.stream_dict.unparse() + item.read_raw_bytes())
            elif isinstance(item, pikepdf.Object):
                digest.update(item.unparse(resolved=True))
        return digest.hexdigest()

    def _save(self, out: pikepdf.Pdf, file: BinaryIO, encrypted: bool, compact: bool = True) -> None:
        out.save(
            file,
            min_version=self.pdf.pdf_version,
            fix_metadata_version=False,
            stream_decode_level=None if encrypted else pikepdf.StreamDecodeLevel.none,
            object_stream_mode=pikepdf.ObjectStreamMode.generate if compact else pikepdf.ObjectStreamMode.disable,
            encryption=encrypted,
            deterministic_id=not encrypted,
        )


def _open(file: Any, password: str | None) -> pikepdf.Pdf:
    try:
        return pikepdf.open(file, password=password or "", inherit_page_attributes=False)
    except pikepdf.PasswordError:  # before AES-256, passwords were not UTF-8
        older = (password or "").encode("pdfdoc", errors="replace")
        return pikepdf.open(file, password=older, inherit_page_attributes=False)


def _is_field(annotation: Any) -> bool:
    return annotation.get("/Subtype") == Name.Widget and not is_signed(annotation)


def _leaves(annotation: Any, copier: Copier) -> bool:
    """Whether this is a link to a page outside the part."""
    if annotation.get("/Subtype") != Name.Link:
        return False
    goes = entry(annotation, "/A", "/S") == Name.GoTo
    target = entry(annotation, "/A", "/D") if goes else annotation.get("/Dest")
    return target is not None and copier.destination(target) is None


def _stays(annotation: Any, copier: Copier) -> bool:
    """A link that left the part stays, leading nowhere, only if it is part of the page's look."""
    if "/AP" in annotation or not _leaves(annotation, copier):
        return True
    border = elements(annotation.get("/Border"))
    return (entry(annotation, "/BS", "/W") if "/BS" in annotation else (border[2:] or [1])[0]) != 0
