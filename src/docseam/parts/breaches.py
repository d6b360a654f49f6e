"""Finds the commonest signs that a part does not meet the PDF/A level which its file claims.

A program that joins or edits PDFs often keeps the first file's claim for all of them. This is no full validation.
`pikepdf.pdfa` is one, but rejects most valid files that other programs wrote.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pikepdf
from pikepdf import AnnotationFlag, Dictionary, Name, Stream, String

from docseam.parts.copying import dictionaries, elements, entry
from docseam.parts.shown_text import drawn_fonts, forms_in
from docseam.parts.xmp import DC, PDF, XMP, Xmp

_UNSEEN = AnnotationFlag.invisible | AnnotationFlag.hidden | AnnotationFlag.no_view
_PROGRAMS = ("/FontFile", "/FontFile2", "/FontFile3")
_PROFILE_SPACES = {b"GRAY": 1, b"RGB ": 3, b"CMYK": 4}  # in bytes 16 to 20 of a profile, with their components
_DEVICE_SPACES = {"/DeviceRGB": 3, "/DeviceCMYK": 4}
_TWINS = {
    **{"/Title": f"{DC}title", "/Author": f"{DC}creator", "/Subject": f"{DC}description"},
    **{"/Keywords": f"{PDF}Keywords", "/Producer": f"{PDF}Producer", "/Creator": f"{XMP}CreatorTool"},
}


def page_breaches(pages: list[Any], root: Any, pdfa: str) -> Iterator[str]:
    """Yield what is found against this part and level of PDF/A in some pages of the file with this root."""
    intents = [intent for holder in (root, *pages) for intent in dictionaries(holder.get("/OutputIntents"))]
    profiles = [profile for intent in intents if isinstance(profile := intent.get("/DestOutputProfile"), Stream)]
    if any(map(_is_mislabelled, profiles)):
        yield "its colour profile is mislabelled"
    components = [profile.get("/N") for profile in profiles]
    for page in pages:
        for annotation in dictionaries(page.get("/Annots")):
            yield from _annotation_breaches(annotation)
        for holder in (page, *forms_in(page)):
            images = [item for item in _listed(holder, "/XObject").values() if entry(item, "/Subtype") == Name.Image]
            yield from _font_breaches(holder)
            for image in images:
                yield from _image_breaches(image, holder, components)
            if pdfa.startswith("1") and _is_transparent(holder, images):
                yield "a page uses transparency"


def information_breaches(information: Any, xmp: Xmp) -> Iterator[str]:
    """Yield each entry of the document information that XMP does not repeat, as PDF/A-1 wants it to."""
    for key, name in _TWINS.items():
        value = entry(information, key)
        if isinstance(value, String) and str(value).strip() not in ("", *xmp.values(name)):
            yield f"its metadata disagree on the {key[1:].lower()}"


def _annotation_breaches(annotation: Any) -> Iterator[str]:
    flags, kind = annotation.get_int("/F", 0), annotation.get("/Subtype")
    if kind != Name.Popup and (flags & _UNSEEN or not flags & AnnotationFlag.print):
        yield "an annotation or link is not set to be printed"
    corners = elements(annotation.get("/Rect"))
    if kind == Name.Widget and "/AP" not in annotation and corners[:2] != corners[2:]:
        yield "a form field has no stored appearance"


def _font_breaches(holder: Any) -> Iterator[str]:
    faulty = {name: fault for name, font in _listed(holder, "/Font").items() if (fault := _font_fault(font))}
    for drawn in drawn_fonts(holder) if faulty else ():
        yield from (fault for name, fault in faulty.items() if name == drawn)


def _font_fault(font: Any) -> str | None:
    font = next(iter(dictionaries(entry(font, "/DescendantFonts"))), font)
    kind, descriptor = entry(font, "/Subtype"), entry(font, "/FontDescriptor")
    if kind != Name.Type3 and not any(isinstance(entry(descriptor, key), Stream) for key in _PROGRAMS):
        return "a font is not embedded"
    return "a font has no map to its glyphs" if kind == Name.CIDFontType2 and "/CIDToGIDMap" not in font else None


def _image_breaches(image: Any, holder: Any, components: list[Any]) -> Iterator[str]:
    for space, count in _DEVICE_SPACES.items():
        # A default colour space or a group's own can stand in for the file's profile.
        excused = space.replace("Device", "Default") in _listed(holder, "/ColorSpace") or "/Group" in holder
        if image.get("/ColorSpace") == Name(space) and count not in components and not excused:
            yield "a picture's colours have no profile"
    if image.get("/Interpolate") is True:
        yield "a picture is set to be smoothed"
    if Name.LZWDecode in (elements(image.get("/Filter")) or [image.get("/Filter")]):
        yield "a picture is compressed with LZW"


def _is_mislabelled(profile: Any) -> bool:
    with suppress(pikepdf.PdfError, pikepdf.DataDecodingError):
        return bool(_PROFILE_SPACES.get(profile.read_bytes()[16:20]) != profile.get("/N"))
    return True


def _is_transparent(holder: Any, images: list[Any]) -> bool:
    states = [state for state in _listed(holder, "/ExtGState").values() if isinstance(state, Dictionary)]
    return (
        entry(holder, "/Group", "/S") == Name.Transparency
        or any(isinstance(item.get("/SMask"), Stream | Dictionary) for item in (*images, *states))
        or any(round(state.get_float(key, 1), 5) != 1 for state in states for key in ("/ca", "/CA"))
    )


def _listed(holder: Any, category: str) -> dict[str, Any]:
    table = entry(holder, "/Resources", category)
    return dict(table.items()) if isinstance(table, Dictionary) else {}
