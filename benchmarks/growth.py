"""Times each feature through each interface that offers it, at a usual size and at ten times that.

    python benchmarks/growth.py [WORD...] [--scale N]

Only rows whose feature or interface has every WORD are run. Times include start-up, and the model is `general`.
"CPU an item" is the further processor time for each further item, so it leaves start-up out. Memory is the peak of all
the interface's processes together, with what they share counted for each. For training, see `growth_training.py`.
"""

import argparse
import shutil
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from email.message import EmailMessage
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from types import MappingProxyType
from typing import NamedTuple
from zipfile import ZipFile

import interfaces
import openpyxl
import pymupdf
from costs import cost_of

from docseam.demo.archive import write_dossier

TYPES, DISTINCT = 20, 60  # of generated documents, which come round again


class Feature(NamedTuple):
    name: str
    size: int
    unit: str
    make: Callable[[Path, int], object]  # writes so many items into a folder
    ways: tuple[Callable[..., object], ...]
    options: Mapping[str, object] = MappingProxyType({})


class Stock:
    """Makes inputs from the demo's documents."""

    def __init__(self, folder: Path) -> None:
        self.spans = write_dossier(folder / "digital.pdf", TYPES, DISTINCT, scanned=0, seed=200)
        write_dossier(folder / "scanned.pdf", TYPES, 4, scanned=1, seed=201)
        self.digital, self.scanned = (pymupdf.open(folder / name) for name in ("digital.pdf", "scanned.pdf"))

    def bundle(self, folder: Path, pages: int, scanned: bool = False, untidy: bool = False) -> None:
        """If `untidy`, every eighth page lies on its side and the next is blank."""
        with pymupdf.open() as pdf:
            while len(pdf) < pages:
                pdf.insert_pdf(self.scanned if scanned else self.digital, to_page=pages - len(pdf) - 1)
            for number in range(0, pages - 1, 8) if untidy else ():
                pdf[number].set_rotation(90)
                pdf.xref_set_key(pdf.page_xref(number + 1), "Contents", "null")
            pdf.save(folder / "bundle.pdf")

    def documents(self, count: int) -> Iterator[tuple[str, bytes, str, int]]:
        """Yield each one's name, content, type and number of pages. No two have the same bytes."""
        for number in range(count):
            first, last, kind = self.spans[number % DISTINCT]
            with pymupdf.open() as pdf:
                pdf.insert_pdf(self.digital, from_page=first - 1, to_page=last - 1)
                pdf[0].insert_text((20, 400), f"copy {number}", fontsize=6)
                yield f"{number:05}.pdf", pdf.tobytes(), kind, len(pdf)

    def files(self, folder: Path, count: int) -> None:
        for name, content, *_ in self.documents(count):
            (folder / name).write_bytes(content)

    def archive(self, folder: Path, count: int) -> None:
        with ZipFile(folder / "scans.zip", "w") as archive:
            for name, content, *_ in self.documents(count):
                archive.writestr(name, content)

    def mail(self, folder: Path, count: int) -> None:
        message = EmailMessage()
        message["From"], message["To"], message["Subject"] = "a@example.org", "b@example.org", "Scans"
        message.set_content("See the attachments.")
        for name, content, *_ in self.documents(count):
            message.add_attachment(content, maintype="application", subtype="pdf", filename=name)
        (folder / "mail.eml").write_bytes(bytes(message))

    def labelled(self, folder: Path, count: int, suffix: str) -> None:
        rows = [("file", "page", "starts_document", "type")]
        for name, content, kind, pages in self.documents(count):
            (folder / name).write_bytes(content)
            rows += [(name, str(page), str(int(page == 1)), kind) for page in range(1, pages + 1)]
        if suffix == "csv":
            (folder / "labels.csv").write_text("".join(",".join(row) + "\n" for row in rows))
        else:
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append(row)
            book.save(folder / "labels.xlsx")


def features(stock: Stock) -> list[Feature]:
    with_options = (interfaces.command, interfaces.python, interfaces.http, interfaces.inbox)
    every, untidy = (*with_options, interfaces.flow), partial(stock.bundle, untidy=True)
    return [
        Feature("a bundle", 40, "pages", stock.bundle, (*every, interfaces.job)),
        Feature("many files", 10, "files", stock.files, every),
        Feature("a ZIP", 8, "files", stock.archive, every),
        Feature("an e-mail", 4, "files", stock.mail, every),
        Feature("--searchable", 1, "scans", partial(stock.bundle, scanned=True), with_options, {"searchable": True}),
        Feature("--upright", 20, "pages", untidy, with_options, {"upright": True}),
        Feature("--drop-blanks", 20, "pages", untidy, with_options, {"drop_blanks": True}),
        Feature("--name", 20, "pages", stock.bundle, with_options, {"name": "{type}/{date}"}),
        Feature("--index", 5, "files", stock.archive, with_options, {"index": "xlsx"}),
        Feature("grouping", 20, "files", stock.files, (interfaces.groups,)),
        Feature("labels.csv", 30, "files", partial(stock.labelled, suffix="csv"), (interfaces.validate,)),
        Feature("labels.xlsx", 30, "files", partial(stock.labelled, suffix="xlsx"), (interfaces.validate,)),
    ]


@contextmanager
def new_folder(root: Path, name: str) -> Iterator[Path]:
    (folder := root / name).mkdir()
    yield folder
    shutil.rmtree(folder)


def main(words: list[str], scale: int, root: Path, held: ExitStack) -> None:
    print(f"| Feature | Interface | Seconds | At 10× | CPU an item, ms | MB | At 10× |\n|---|---{'|--:' * 5}|")
    flowing = ""
    for feature in features(Stock(root)):
        ways = [way for way in feature.ways if all(word in f"{feature.name} {way.__name__}" for word in words)]
        size = feature.size * scale
        with new_folder(root, "usual") as usual, new_folder(root, "large") as large:
            if ways:
                feature.make(usual, size)
                feature.make(large, 10 * size)
            for way in ways:
                costs = []
                if way is interfaces.flow and not flowing:
                    held.enter_context(interfaces.prefect(root))
                for inputs in (usual, large):
                    with new_folder(root, "work") as work:
                        costs.append(cost_of(partial(way, inputs, work, dict(feature.options))))
                few, many = costs
                each = (many.cpu - few.cpu) / (9 * size) * 1000
                print(
                    f"| {feature.name}, {size} {feature.unit} | {way.__name__} | {few.seconds:.1f} "
                    f"| {many.seconds:.1f} | {each:.0f} | {few.megabytes:.0f} | {many.megabytes:.0f} |",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--scale", type=int, default=1, help="multiplies the usual sizes")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        main(given.words, given.scale, Path(scratch), stack)
