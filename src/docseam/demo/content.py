"""The words of one invented document, drawn from wording.yaml."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from random import Random
from typing import Any

import yaml

SLOT = re.compile(r"\{([^{}]+)\}")


@cache
def wording() -> dict[str, Any]:
    """Return the phrases from which documents are made."""
    return yaml.safe_load(files("docseam.demo").joinpath("wording.yaml").read_text(encoding="utf-8"))


def euros(amount: float) -> str:
    """Return an amount as it is written in Dutch."""
    return f"€ {amount:,.2f}".translate(str.maketrans(",.", ".,"))


# Slots that are drawn anew at each use.
NUMBERS: dict[str, Callable[[Random], object]] = {
    "bedrag": lambda rng: euros(rng.uniform(20, 4000)),
    "som": lambda rng: euros(rng.randrange(30, 600) * 500),
    "datum": lambda rng: f"{rng.randint(1, 28):02}-{rng.randint(1, 12):02}-{rng.randint(2019, 2026)}",
    "jaar": lambda rng: rng.randint(2019, 2026),
    "getal": lambda rng: rng.randint(2, 40),
    "nummer": lambda rng: rng.randint(10_000, 999_999),
    "procent": lambda rng: f"{rng.randint(1, 5)},{rng.randint(0, 99):02}%",
    "iban": lambda rng: f"NL00 TEST {rng.randrange(10**10):010}",  # check digits 00 are never valid
    "persoon": lambda rng: " ".join(rng.choice(wording()["words"][k]) for k in ("voornaam", "achternaam")),
}


class Content:
    """One document's type, issuer and recurring details."""

    def __init__(self, kind: str, rng: Random) -> None:
        self.rng = rng
        self.spec = wording()["types"][kind]
        self.issuer: str = rng.choice(wording()["issuers"][self.spec["sector"]])
        self.details = {"afzender": self.issuer}
        self.details |= {
            "naam": self.fill("{persoon}"),
            "adres": self.fill("{straat} {getal}, {plaats}"),
            "kenmerk": self.fill("{TST|VB|DEMO}-{nummer}"),
        }
        self.title = self.fill(self.spec["title"])
        self.facts = {label: self.fill(value) for label, value in self.spec["facts"].items()}
        self.own = self._deal(self.spec["text"])
        self.shared = self._deal(wording()["shared"])
        self.questions = self._deal(wording()["questions"])
        self.items = self._deal(self.spec.get("items", wording()["headings"]))
        self.headings = self._deal(self.spec.get("items", []) + wording()["headings"])

    def fill(self, template: str) -> str:
        """Return a template with made-up values in its fields."""
        return SLOT.sub(lambda slot: self._value(slot[1]), template)

    def paragraph(self, shared_sentences: int) -> str:
        """Return a sentence of the type's own, and then some that any type could hold."""
        return " ".join([next(self.own), *(next(self.shared) for _ in range(shared_sentences))])

    def _value(self, slot: str) -> str:
        if "|" in slot:
            return self.rng.choice(slot.split("|"))
        if slot in NUMBERS:
            return str(NUMBERS[slot](self.rng))
        return self.details.get(slot) or self.fill(self.rng.choice(wording()["words"][slot]))

    def _deal(self, templates: list[str]) -> Iterator[str]:
        """Use every template once before any comes back."""
        while True:
            yield from map(self.fill, self.rng.sample(templates, len(templates)))
