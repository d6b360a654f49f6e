"""The drawn blocks that wording.yaml's layouts are made of."""

from colorsys import hsv_to_rgb
from itertools import product

from docseam.demo.canvas import GREY, INK, WHITE, WIDTH, tint
from docseam.demo.stationery import Stationery, ring


def chart(s: Stationery) -> None:
    base, bars = s.take(150) + 115, s.rng.randint(5, 8)
    step = s.width / bars
    for bar in range(bars):
        x, height = s.left + step * (bar + 0.5), 20 + 9 * bar + s.rng.uniform(0, 25)
        s.page.box(x - step / 3, base - height, step / 1.5, height, tint(s.colour, 0.35 + 0.08 * bar))
        s.put(x, base + 15, str(2019 + bar), GREY, align=0.5)
    s.rule(base)


def house(s: Stationery) -> None:
    top = s.take(310)
    x, ground, half = WIDTH / 2 + s.rng.uniform(-50, 30), top + 255, s.rng.uniform(75, 110)
    s.page.box(s.left, top, s.width, 255, (0.82, 0.9, 0.97))
    s.page.box(s.left, ground, s.width, 40, (0.55, 0.72, 0.45))
    s.page.box(s.right - 58, ground - 60, 10, 60, (0.4, 0.3, 0.2))
    s.page.polygon(ring(s.right - 53, ground - 85, 40), (0.3, 0.55, 0.33))
    s.page.box(x - half, ground - 140, 2 * half, 140, hsv_to_rgb(s.rng.uniform(0.02, 0.11), 0.5, 0.78))
    s.page.polygon([(x - half - 14, ground - 140), (x, top + 35), (x + half + 14, ground - 140)], GREY)
    for column, floor in product((-0.6, 0, 0.6), (60, 120)):
        height, fill = (60, s.colour) if (column, floor) == (0, 60) else (36, WHITE)
        s.page.box(x + column * half - 15, ground - floor, 30, height, fill, INK)


def parcels(s: Stationery) -> None:
    top, columns, rows = s.take(400), s.rng.randint(5, 7), 6

    def corner(column: int, row: int) -> tuple[float, float]:
        dx = s.rng.uniform(-12, 12) if 0 < column < columns else 0
        dy = s.rng.uniform(-9, 9) if 0 < row < rows else 0
        return s.left + s.width * column / columns + dx, top + 64 * row + dy

    grid = {place: corner(*place) for place in product(range(columns + 1), range(rows + 1))}
    street, first = s.rng.randint(2, 3), s.rng.randint(1000, 9000)
    s.page.box(s.left, top, s.width, 64 * rows, tint(GREY, 0.25), INK)
    s.put(WIDTH / 2, top + 64 * street + 36, s.content.fill("{straat}"), align=0.5)
    plots = [(column, row) for column, row in product(range(columns), range(rows)) if row != street]
    own = s.rng.choice(plots)
    for number, (c, r) in enumerate(plots, first):
        outline = [grid[c, r], grid[c + 1, r], grid[c + 1, r + 1], grid[c, r + 1]]
        s.page.polygon(outline, (1, 0.85, 0.35) if (c, r) == own else (0.93, 0.96, 0.88), INK)
        x, y = (sum(axis) / 4 for axis in zip(*outline, strict=True))
        s.page.box(x - 14, y - 18, s.rng.uniform(18, 30), s.rng.uniform(12, 20), (0.85, 0.5, 0.42))
        s.page.text(x, y + 16, str(number), s.font, 8, align=0.5)


def ratings(s: Stationery) -> None:
    own = s.rng.randrange(7)
    for rank, letter in enumerate("ABCDEFG"):
        y, x = s.take(34), s.left + 110 + 32 * rank
        arrow = [(s.left, y), (x, y), (x + 16, y + 14), (x, y + 28), (s.left, y + 28)]
        s.page.polygon(arrow, hsv_to_rgb(0.36 * (1 - rank / 6) ** 1.4, 0.85, 0.82))
        s.page.text(s.left + 10, y + 20, letter, "hebo", 17, WHITE)
        if rank == own:
            s.page.box(s.right - 90, y, 90, 28, INK)
            s.page.text(s.right - 45, y + 20, f"Label {letter}", "hebo", 17, WHITE, align=0.5)
    s.y += 16


def card(s: Stationery) -> None:
    top, x = s.take(270) + 10, s.left + s.rng.uniform(0, 60)
    s.page.box(x, top, 380, 235, tint(s.colour, 0.16), s.colour)
    s.page.box(x, top, 380, 32, s.colour)
    s.page.text(x + 14, top + 21, "IDENTITEITSKAART VOORBEELDLAND", "hebo", 13, WHITE)
    s.page.box(x + 14, top + 48, 110, 135, WHITE, GREY)
    s.page.polygon(ring(x + 69, top + 100, 28), GREY)
    s.page.polygon([(x + dx, top + dy) for dx, dy in ((22, 183), (40, 135), (98, 135), (116, 183))], GREY)
    for row, (label, value) in enumerate(s.content.facts.items()):
        s.page.text(x + 142, top + 54 + 28 * row, label, "helv", 8, GREY)
        s.page.text(x + 142, top + 66 + 28 * row, value, "hebo", 11)
    code = s.content.fill("SPECIMEN {naam}").upper().replace(" ", "<")
    s.page.text(x + 14, top + 215, code.ljust(44, "<"), "cobo", 13)


def stamp(s: Stationery) -> None:
    x, y = s.right - s.rng.uniform(60, 160), s.take(130) + 70
    for radius in (48, 43):
        s.page.line(ring(x, y, radius), s.colour, 1.5)
    s.page.text(x, y - 2, "SPECIMEN", s.bold, 13, s.colour, align=0.5)
    s.put(x, y + 14, s.content.fill("{datum}"), s.colour, align=0.5)
