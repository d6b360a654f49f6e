"""A document's pages in its issuer's house style, with text that flows from one page to the next."""

from colorsys import hsv_to_rgb
from math import cos, sin, tau
from random import Random

from docseam.demo.canvas import GREY, HEIGHT, INK, WHITE, WIDTH, Canvas, Colour, Points, tint, wrap
from docseam.demo.content import Content, wording

MARK = "SYNTHETISCH VOORBEELD - geen echt document"
FONTS = [("helv", "hebo"), ("tiro", "tibo"), ("helv", "tibo")]
PAGE_NUMBERS = ["Pagina {0} van {1}", "{0} / {1}", "", "- {0} -", "blad {0}"]
TOP, BOTTOM = 112, HEIGHT - 72


def ring(x: float, y: float, radius: float, corners: int = 32) -> Points:
    """Return the corners of a regular polygon."""
    turns = (tau * corner / corners for corner in range(corners + 1))
    return [(x + radius * sin(turn), y - radius * cos(turn)) for turn in turns]


class Stationery:
    def __init__(self, content: Content) -> None:
        self.content, self.rng = content, content.rng
        # Counting issuers off spreads the styles evenly, and keeps each one's the same everywhere.
        number = [name for names in wording()["issuers"].values() for name in names].index(content.issuer)
        style = Random(content.issuer)
        self.colour: Colour = hsv_to_rgb((0.6 + number * 0.382) % 1, 0.8, style.uniform(0.42, 0.66))
        self.font, self.bold = FONTS[number % len(FONTS)]
        self.size = style.choice([10, 10.5, 11])
        self.left = style.choice([52, 62, 72])
        self.right, self.width = WIDTH - self.left, WIDTH - 2 * self.left
        self.striped = style.random() < 0.6
        self._letterhead = number % 4
        self._logo_corners = style.choice([3, 4, 5, 6, 32])
        self._page_number = PAGE_NUMBERS[number % len(PAGE_NUMBERS)]
        self._footer = f"{content.issuer} · Postbus {style.randint(10, 999)} · 0000 XX Testdorp"
        self.pages: list[Canvas] = []
        self.new_page()

    def new_page(self) -> None:
        self.page = Canvas()
        self.pages.append(self.page)
        self.y: float = TOP
        if self._letterhead == 2:
            self.page.box(0, 0, 18, HEIGHT, self.colour)
        if len(self.pages) == 1:
            self._draw_letterhead()
            return
        self.page.text(self.left, 50, self.content.issuer, self.bold, 9, self.colour)
        self.page.text(self.right, 50, self.content.details["kenmerk"], self.font, 9, GREY, align=1)
        self.rule(58, self.colour)
        self.y = 76

    def need(self, height: float) -> None:
        if self.y + height > BOTTOM:
            self.new_page()

    def take(self, height: float) -> float:
        """Claim the next strip, on a new page if need be, and return its top."""
        self.need(height)
        self.y += height
        return self.y - height

    def write(self, text: str, gap: float = 8) -> None:
        for line in wrap(text, self.font, self.size, self.width):
            top = self.take(self.size * 1.45)
            self.put(self.left, top + self.size, line)
        self.y += gap

    def put(self, x: float, y: float, text: str, colour: Colour = INK, align: float = 0) -> None:
        self.page.text(x, y, text, self.font, self.size, colour, align)

    def rule(self, y: float, colour: Colour = GREY, width: float = 0.6) -> None:
        self.page.line([(self.left, y), (self.right, y)], colour, width)

    def finish(self) -> list[Canvas]:
        """Return the pages with their footers, now that their number is known."""
        for number, page in enumerate(self.pages, 1):
            page.text(self.left, HEIGHT - 44, self._footer, self.font, 8, GREY)
            if label := self._page_number.format(number, len(self.pages)):
                page.text(self.right, HEIGHT - 44, label, self.font, 9, GREY, align=1)
            page.text(WIDTH / 2, HEIGHT - 24, MARK, "hebo", 8, (0.75, 0.2, 0.2), align=0.5)
        return self.pages

    def _draw_letterhead(self) -> None:
        ink, paper, name = self.colour, WHITE, self.content.issuer
        if self._letterhead == 0:
            ink, paper = paper, ink
            self.page.box(0, 0, WIDTH, 88, paper)
        elif self._letterhead == 1:
            self.rule(84, ink, 2)
        elif self._letterhead == 3:
            self.page.polygon([(0, 0), (WIDTH, 0), (WIDTH, 98), (0, 62)], tint(ink, 0.18))
        x, side = (self.right - 20, -1) if self._letterhead == 3 else (self.left + 20, 1)
        self.page.polygon(ring(x, 48, 21, self._logo_corners), ink)
        self.page.text(x, 53, name[0], self.bold, 15, paper, align=0.5)
        self.page.text(x + 32 * side, 54, name, self.bold, 17, ink, align=side < 0)
