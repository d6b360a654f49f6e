"""Keeps text in a CSV file from being taken for something else by a spreadsheet."""

import re

# In English, Dutch, German, French, Spanish, Italian and Portuguese: a spreadsheet knows those of its user.
_MONTH = (
    "(?:jan|ene|gen|feb|f[eé]v|m[aä]r|maa|mrt|mrz|a[pbv]r|ma[yig]|mei|ju[nli]|giu|lug|aug|ao[uû]|ago|se[pt]|o[cktu]t"
    "|nov|d[eéi][cz])[a-zçéû]{0,7}"
)
_VALUE = re.compile(
    rf"\s*(?:[=+\-@#'＝＋－＠].*|true|false|(?=.*\d)(?>[\d\W]|{_MONTH}|[ap]m?|[et])+)\s*|[\t\r].*",
    re.IGNORECASE | re.DOTALL,
)


def as_text(text: str) -> str:
    """Return the text, behind an apostrophe if a spreadsheet would take it for a formula, number or date."""
    return f"'{text}" if _VALUE.fullmatch(text) else text


def from_text(cell: str) -> str:
    """Return the text without the apostrophe that guards it. Before a plain word, an apostrophe is text."""
    rest = cell[1:]
    return rest if cell.startswith("'") and rest and (not rest[0].isalpha() or as_text(rest) == cell) else cell
