"""The written blocks that wording.yaml's layouts are made of."""

from docseam.demo.canvas import GREY, WHITE, WIDTH, tint
from docseam.demo.content import euros
from docseam.demo.stationery import Stationery


def address(s: Stationery) -> None:
    s.put(s.right, s.y + s.size, s.content.fill("{plaats}, {datum}"), align=1)
    s.put(s.right, s.y + s.size * 2.45, s.content.fill("Kenmerk {kenmerk}"), align=1)
    for line in s.content.fill("{naam}, {adres}").split(", "):
        s.write(line, gap=0)
    s.y += 24


def title(s: Stationery) -> None:
    top = s.take(40)
    s.page.text(s.left, top + 20, s.content.title, s.bold, 19, s.colour)


def centred(s: Stationery) -> None:
    top = s.take(76)
    s.page.text(WIDTH / 2, top + 30, s.content.title.upper(), s.bold, 20, align=0.5)
    s.put(WIDTH / 2, top + 50, s.content.fill("Dossier {kenmerk} van {datum}"), GREY, align=0.5)


def banner(s: Stationery) -> None:
    top = s.take(48)
    s.page.box(s.left, top, s.width, 34, s.colour)
    s.page.text(s.left + 10, top + 23, s.content.title, s.bold, 16, WHITE)


def heading(s: Stationery, prefix: str = "") -> None:
    s.need(70)  # never the last line of a page
    top = s.take(26)
    s.page.text(s.left, top + 18, prefix + next(s.content.headings), s.bold, s.size + 2, s.colour)


def greeting(s: Stationery) -> None:
    s.write(s.content.fill("{Geachte|Beste} {naam},"))


def prose(s: Stationery, paragraphs: int) -> None:
    for _ in range(paragraphs):
        s.write(s.content.paragraph(s.rng.randint(1, 2)))


def articles(s: Stationery, count: int) -> None:
    for article in range(1, count + 1):
        heading(s, f"Artikel {article}. ")
        for clause in range(1, s.rng.randint(1, 2) + 1):
            s.write(f"{article}.{clause} {s.content.paragraph(s.rng.randint(1, 3))}", gap=4)


def facts(s: Stationery) -> None:
    height = 18 * len(s.content.facts) + 12
    top = s.take(height + 16)
    s.page.box(s.left, top, s.width, height, tint(s.colour) if s.striped else WHITE, tint(s.colour, 0.4))
    for row, (label, value) in enumerate(s.content.facts.items(), 1):
        s.page.text(s.left + 10, top + 18 * row, label, s.bold, s.size)
        s.put(s.left + 170, top + 18 * row, value)


def form(s: Stationery) -> None:
    for label, value in s.content.facts.items():
        top = s.take(30)
        s.put(s.left, top + 16, label)
        s.page.box(s.left + 150, top, s.width - 150, 23, tint(s.colour, 0.07), GREY)
        s.page.text(s.left + 158, top + 16, value, "cobo", 11, (0.1, 0.15, 0.5))
    s.y += 12


def questions(s: Stationery, count: int) -> None:
    for number in range(1, count + 1):
        top, ticked = s.take(26), s.rng.choice(["ja", "nee"])
        s.put(s.left, top + 14, f"{number}. {next(s.content.questions)}")
        for answer, x in (("ja", s.right - 76), ("nee", s.right - 36)):
            s.page.box(x, top + 5, 10, 10, s.colour if answer == ticked else WHITE, GREY)
            s.put(x + 15, top + 14, answer)
        s.rule(top + 23, tint(GREY, 0.3))
    s.y += 12


def table(s: Stationery, rows: int) -> None:
    amounts = [round(s.rng.uniform(5, 2500), 2) for _ in range(rows)]
    body = [(s.content.fill("{datum}"), next(s.content.items), euros(amount)) for amount in amounts]
    s.need(60)
    lines = [("Datum", "Omschrijving", "Bedrag"), *body, ("", "Totaal", euros(sum(amounts)))]
    for row, (date, item, amount) in enumerate(lines):
        top, outer = s.take(19), row in (0, rows + 1)
        if outer or (s.striped and row % 2 == 0):
            s.page.box(s.left, top, s.width, 18, tint(s.colour, 0.35 if outer else 0.1))
        elif not s.striped:
            s.rule(top + 18, tint(GREY, 0.4))
        s.put(s.left + 6, top + 13, date)
        s.put(s.left + 100, top + 13, item)
        s.put(s.right - 6, top + 13, amount, align=1)
    s.y += 16


def signature(s: Stationery) -> None:
    s.need(125)  # the closing words stay with it, so no page holds a bare signature
    s.write(s.content.paragraph(1))
    top = s.take(70)
    s.put(s.left, top + 12, s.content.fill("{Getekend|Opgemaakt} te {plaats} op {datum},"))
    scrawl = [(s.left + 6 * n + s.rng.uniform(-9, 9), top + s.rng.uniform(22, 48)) for n in range(2, 16)]
    s.page.line(scrawl, (0.1, 0.15, 0.55), 1)
    s.put(s.left, top + 64, s.content.fill("{persoon}, namens {afzender}"))


def page(s: Stationery) -> None:
    s.new_page()
