"""Follows the text that a page's content shows: in which font, and whether it is drawn at all."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

import pikepdf
from pikepdf import Name, Stream

from docseam.parts.copying import entry
from docseam.parts.text_layer import INVISIBLE

_SHOWING = {"Tj", "TJ", "'", '"'}


class Step(NamedTuple):
    instruction: Any
    operator: str
    font: Any  # its name among the resources
    hidden: bool


def drawn_fonts(holder: Any) -> set[Any]:
    """Return the names of the fonts in which a page or a form draws text."""
    return {step.font for step in _steps(holder) if step.operator in _SHOWING and not step.hidden}


def remove_hidden_text(out: pikepdf.Pdf, page: Any) -> None:
    """Take the text that is not drawn out of a page of `out`, and out of its forms."""
    if (content := _without_hidden(page)) is not None:
        page.Contents = out.make_stream(content)
    for form in forms_in(page):
        if (content := _without_hidden(form)) is not None:
            form.write(content)


def forms_in(page: Any) -> list[Any]:
    """Return the form XObjects that the page lists, and those that they list in turn."""
    forms: dict[tuple[int, int], Any] = {}
    holders = [page]
    while holders:
        for _, item in (entry(holders.pop(), "/Resources", "/XObject") or {}).items():
            if isinstance(item, Stream) and item.get("/Subtype") == Name.Form and item.objgen not in forms:
                forms[item.objgen] = item
                holders.append(item)
    return list(forms.values())


def _without_hidden(holder: Any) -> bytes | None:
    """A text object that also draws stays whole, since its hidden text moves what follows it."""
    objects: list[list[Step]] = [[]]
    for step in _steps(holder):
        objects += [[]] if step.operator == "BT" else []
        objects[-1].append(step)
    kept = []
    for steps in objects:
        draws = any(step.operator in _SHOWING and not step.hidden for step in steps)
        kept += [step.instruction for step in steps if draws or step.operator not in _SHOWING]
    return pikepdf.unparse_content_stream(kept) if len(kept) < sum(map(len, objects)) else None


def _steps(holder: Any) -> Iterator[Step]:
    instructions: list[Any] = []
    with suppress(pikepdf.PdfError, pikepdf.DataDecodingError, TypeError):  # damaged content is left as it is
        instructions = pikepdf.parse_content_stream(holder)
    font, hidden, saved = None, False, []
    for instruction in instructions:
        operator = instruction.operator.unparse().decode("latin-1")
        if operator == "q":
            saved.append((font, hidden))
        elif operator == "Q" and saved:
            font, hidden = saved.pop()
        elif operator == "Tf" and len(instruction.operands):
            font = instruction.operands[0]
        elif operator == "Tr":
            hidden = list(instruction.operands) == [INVISIBLE]
        yield Step(instruction, operator, font, hidden)
