import csv
import io
import itertools
import pickle
import resource
import struct
import subprocess
import sys
import tarfile
import zipfile
import zlib
from email.message import EmailMessage

import numpy as np
import pikepdf
import pymupdf
import pytest
from pikepdf import Dictionary, Name
from PIL import Image, ImageOps
from support import SHARED, needs_shared

from docseam.errors import InputRefused, Locked, TryAgain
from docseam.pages import images, limits
from docseam.pages.opening import prepare


@pytest.fixture
def load(tmp_path):
    """Prepare a file with these bytes. Its name says PDF, whatever they are."""

    def load(data, password=None):
        (tmp_path / "in.PDF").write_bytes(data)
        return prepare(tmp_path / "in.PDF", tmp_path / "scratch", password)

    return load


def noise(size=(40, 30), seed=0):
    return Image.fromarray(np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), np.uint8))


def encoded(image, kind, **options):
    image.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def scans(edit=None, **options):
    document = pymupdf.open()
    for number in range(3):
        page = document.new_page(width=80, height=60)
        page.insert_image(page.rect, stream=encoded(noise((16, 12), number), "JPEG"))
        page.insert_text((5, 20), f"page {number}", fontname="cour")
    with pikepdf.open(io.BytesIO(document.tobytes())) as pdf:
        if edit:
            edit(pdf)
        pdf.save(file := io.BytesIO(), **options)
    return file.getvalue()


def looks(bundle):
    with bundle.open() as document:
        return [page.get_pixmap().samples for page in document]


def picture(bundle, size):
    with bundle.open() as document:
        page = document[0]
        zoom = pymupdf.Matrix(size[0] / page.rect.width, size[1] / page.rect.height)
        return np.array(page.get_pixmap(matrix=zoom).pil_image(), int)


def test_a_healthy_pdf_is_used_in_place_with_no_other_library(load):
    bundle = load(scans(), password="not needed")
    assert (bundle.pdf, bundle.pages, bundle.password, bundle.warnings) == (bundle.path, 3, None, ())
    script = (
        "import sys, pathlib; from docseam.pages.opening import prepare; path = pathlib.Path(sys.argv[1]);"
        "prepare(path, path.parent); assert not {'pikepdf', 'img2pdf', 'numpy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, bundle.path], check=True)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"<!DOCTYPE html><p>Sign in</p>", "not a PDF but a web page"),
        (b"PK\x03\x04 and so on", "not a PDF but a ZIP"),
        (b"Dear reader", "not a PDF"),
        (b"%PDF-1.7\n", "truncated"),
        (b"%PDF-1.7\nnothing\n%%EOF", "damaged"),
    ],
)
def test_what_is_not_a_document_is_refused(load, data, cause):
    with pytest.raises(InputRefused, match=cause):
        load(data)


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.pdf", data)
    return file.getvalue()


def tarred(data):
    member = tarfile.TarInfo("a.pdf")
    member.size = len(data)
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w") as archive:
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


def mailed(data):
    mail = EmailMessage()
    mail.add_attachment(data, "application", "pdf", cte="binary")
    return mail.as_bytes()


@pytest.mark.parametrize(("pack", "cause"), [(zipped, "ZIP"), (tarred, "tar archive"), (mailed, "e-mail")])
def test_a_container_is_never_taken_for_the_pdf_in_it(load, pack, cause):
    data = pack(scans())
    assert b"%PDF-" in data
    with pytest.raises(InputRefused, match=cause):
        load(data)


@pytest.mark.parametrize("between", [b"", b"\r\n--next file--\r\n"])
def test_pdfs_joined_end_to_end_are_refused(load, between):
    kinds = [scans(), scans(linearize=True), scans(object_stream_mode=pikepdf.ObjectStreamMode.generate)]
    pairs = [*itertools.product(kinds, kinds), (kinds[0][:900], kinds[0]), (kinds[0], kinds[0][:-200])]
    for first, second in pairs:
        with pytest.raises(InputRefused, match="joined end to end"):
            load(first + between + second)


@pytest.mark.parametrize("kinds", ["PDF JPEG", "PDF TIFF", "JPEG PDF", "TIFF PDF", "PNG PNG", "JPEG JPEG"])
def test_pictures_joined_end_to_end_with_other_files_are_refused(load, kinds):
    with pytest.raises(InputRefused, match="joined end to end"):
        load(b"".join(scans() if kind == "PDF" else encoded(noise(), kind) for kind in kinds.split()))


@pytest.mark.parametrize("counts", [(1, 2), (2, 2), (1, 3)])
def test_a_page_that_the_page_tree_does_not_count_is_not_dropped(load, counts):
    def miscount(pdf):
        root, (first, *others) = pdf.Root.Pages, list(pdf.Root.Pages.Kids)
        inner = pdf.make_indirect(Dictionary(Type=Name.Pages, Parent=root, Kids=others, Count=2))
        root.Kids = [first, inner]

    document = pymupdf.open(stream=scans(miscount))
    root = int(document.xref_get_key(document.pdf_catalog(), "Pages")[1].split()[0])
    inner = int(document.xref_get_key(root, "Kids")[1].split()[3])
    for number, count in zip((inner, root), counts, strict=True):
        document.xref_set_key(number, "Count", str(count))
    assert looks(load(document.tobytes())) == looks(load(scans()))


def test_a_header_that_starts_no_second_pdf_is_harmless(load):
    attached = scans(lambda pdf: pdf.attachments.update({"a.pdf": scans()}), compress_streams=False)
    assert attached.count(b"%PDF-") == 2
    served = b"HTTP/1.1 200 OK\r\nContent-Type: application/pdf\r\n\r\n" + scans()
    for data in (attached, attached[: attached.rindex(b"startxref")], served, b"%PDF-1.4\n" + scans()):
        assert load(data).pages == 3


def test_a_missing_file_and_a_folder_are_refused(tmp_path):
    with pytest.raises(InputRefused, match="does not exist"):
        prepare(tmp_path / "absent.pdf", tmp_path)
    with pytest.raises(InputRefused, match="not a regular file"):
        prepare(tmp_path, tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow only Unicode names")
def test_a_name_that_is_not_utf8_is_read(tmp_path):
    (path := tmp_path / "caf\udce9.pdf").write_bytes(scans())
    assert prepare(path, tmp_path).open().page_count == 3


def test_a_password_is_asked_for_and_never_shown(load):
    data = scans(encryption=pikepdf.Encryption(user="sesame", owner="boss", R=4))
    with pytest.raises(Locked, match=r"^needs a password: .*--password-file.*DOCSEAM_PASSWORD"):
        load(data)
    with pytest.raises(Locked, match=r"^needs a password.*wrong"):
        load(data, "guess")
    bundle = pickle.loads(pickle.dumps(load(data, "sesame")))
    assert "sesame" not in repr(bundle)
    assert "page 0" in bundle.open()[0].get_text()
    assert load(scans(encryption=pikepdf.Encryption(owner="boss", R=4))).password is None


@pytest.mark.parametrize("make", [lambda: encoded(noise(), "PNG"), lambda: scans()[:-7]], ids=["image", "repair"])
def test_no_room_for_a_working_copy_is_no_fault_of_the_input(tmp_path, make):
    (path := tmp_path / "in").write_bytes(make())
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (200, before[1]))
    try:
        with pytest.raises(TryAgain, match="free some space"):
            prepare(path, tmp_path / "scratch")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert not list((tmp_path / "scratch").iterdir())
    assert prepare(path, tmp_path / "scratch").pages


def test_containers_are_refused_but_static_forms_and_attachments_are_not(load):
    def ordinary(pdf):
        pdf.attachments["a.pdf"] = scans()
        pdf.Root.AcroForm = Dictionary(Fields=[], XFA=pdf.make_stream(b"<xdp/>"))

    def with_key(key, value):
        return scans(lambda pdf: (ordinary(pdf), pdf.Root.update({key: value})))

    assert load(scans(ordinary)).pages == 3
    with pytest.raises(InputRefused, match="portfolio"):
        load(with_key("/Collection", Dictionary(View=Name.D)))
    with pytest.raises(InputRefused, match=r"dynamic XFA.*print it"):
        load(with_key("/NeedsRendering", True))
    with pytest.raises(InputRefused, match="no pages"):
        load(scans(lambda pdf: pdf.pages.__delitem__(slice(None))))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"linearize": True},
        {"object_stream_mode": pikepdf.ObjectStreamMode.generate},
        {"object_stream_mode": pikepdf.ObjectStreamMode.generate, "linearize": True},
        {"encryption": pikepdf.Encryption(owner="boss", R=4)},
    ],
    ids=["plain", "linearized", "packed", "packed and linearized", "encrypted"],
)
def test_a_pdf_cut_anywhere_is_refused_or_loses_nothing(load, options, capfd):
    data = scans(**options)
    whole = looks(load(data))
    ends = [at + len(mark) for mark in (b"endobj", b"%%EOF") for at in range(len(data)) if data.startswith(mark, at)]
    refused = 0
    for length in [*range(9, len(data) - 1, 61), *ends]:
        try:
            assert looks(load(data[:length])) == whole, length
        except InputRefused as error:
            assert "truncated" in str(error), length
            refused += 1
    assert refused > 40
    assert capfd.readouterr() == ("", "")


def test_a_download_that_was_padded_with_zeros_is_refused(load):
    data = scans()
    with pytest.raises(InputRefused, match="truncated"):
        load(data[: len(data) // 2].ljust(len(data), b"\0"))


def test_a_cut_through_a_later_revision_is_refused(load):
    path = load(scans()).path
    first = path.stat().st_size
    with pymupdf.open(path) as document:
        document[0].add_text_annot((5, 5), "approved")
        document.saveIncr()
    with pytest.raises(InputRefused, match="truncated"):
        load(path.read_bytes()[: first + 60])


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[: data.rindex(b"startxref")],
        lambda data: data[: data.rindex(b"\nxref")],
        lambda data: data[: data.rindex(b"startxref")] + b"startxref\n12\n%%EOF\n",
        lambda data: data + b"<html>" * 500,
        lambda data: data.replace(b"/Count 3", b"/Count 2"),
    ],
    ids=["no end", "no index", "wrong offset", "junk after", "low page count"],
)
def test_damage_that_loses_nothing_is_repaired_with_a_warning(load, damage):
    whole = looks(load(scans()))
    bundle = load(damage(scans()))
    assert (bundle.pages, looks(bundle)) == (3, whole)
    assert "repaired" in bundle.warnings[0]


def test_a_file_with_its_middle_missing_is_refused(load):
    data = scans()
    with pytest.raises(InputRefused, match="pages or images are missing"):
        load(data[: len(data) // 2] + data[data.rindex(b"\nxref") :])


def test_limits_are_checked_from_headers(load, tmp_path):
    with (tmp_path / "sparse.pdf").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    with pytest.raises(InputRefused, match="limit of 8 GB"):
        prepare(tmp_path / "sparse.pdf", tmp_path)

    def lengthen(pdf):
        pdf.Root.Pages.Kids = [pdf.make_indirect(Dictionary(Type=Name.Page)) for _ in range(limits.MAX_PAGES + 1)]
        pdf.Root.Pages.Count = limits.MAX_PAGES + 1

    with pytest.raises(InputRefused, match="limit of 50,000"):
        load(scans(lengthen))
    png = encoded(noise(), "PNG")
    for side in (12_500, 90_000):
        header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
        with pytest.raises(InputRefused, match="megapixels"):
            load(png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:])


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "TIFF jpeg", "WEBP", "HEIF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_an_image_stands_as_its_exif_says(load, kind, orientation):
    exif = Image.Exif()
    exif[274] = orientation
    kind, _, compression = kind.partition(" ")
    blocks = noise((4, 3)).convert("L").resize((160, 120), Image.Resampling.NEAREST).convert("RGB")
    blocks.info["exif"] = exif.tobytes()
    data = encoded(blocks, kind, exif=exif.tobytes(), compression=compression or None)
    upright = ImageOps.exif_transpose(blocks)
    bundle = load(data)
    assert bundle.open()[0].rect[2:] == upright.size == ((160, 120) if orientation < 5 else (120, 160))
    assert np.abs(picture(bundle, upright.size) - np.array(upright)).mean() < 2


def test_pixels_are_not_changed(load):
    def embedded(data):
        with load(data).open() as document:
            assert document.page_count == 1
            return document.extract_image(document[0].get_images()[0][0])["image"]

    jpeg = encoded(noise(), "JPEG")
    assert embedded(jpeg) == jpeg
    assert embedded(encoded(noise(), "MPO", save_all=True, append_images=[noise(seed=1)]))[:2] == jpeg[:2]
    for kind in ("PNG", "TIFF"):
        assert Image.open(io.BytesIO(embedded(encoded(noise(), kind)))).tobytes() == noise().tobytes()


@pytest.mark.parametrize("mode", ["L", "RGB", "YCbCr"])
@pytest.mark.parametrize("strip_size", [2**13, 2**30])
def test_a_jpeg_compressed_tiff_keeps_its_data(load, mode, strip_size):
    frames = [noise((25, 30), seed).resize((301, 403)).convert(mode) for seed in range(2)]
    options = {"compression": "jpeg", "strip_size": strip_size, "save_all": True, "append_images": frames[1:]}
    data = encoded(frames[0], "TIFF", **options)
    bundle = load(data)
    assert bundle.pages == 2 and bundle.pdf.stat().st_size < 1.1 * len(data) + 2000
    assert np.abs(picture(bundle, (301, 403)) - np.array(Image.open(io.BytesIO(data)).convert("RGB"))).mean() < 1


@pytest.mark.parametrize("kind", ["HEIF", "WEBP", "PNG"])
def test_each_picture_of_a_photo_file_is_a_page_and_a_cut_one_is_refused(load, kind):
    frames = [Image.new("RGB", (64, 64), (level,) * 3) for level in (40, 200)]
    data = encoded(frames[0], kind, save_all=True, append_images=frames[1:])
    assert [page[0] for page in looks(load(data))] == pytest.approx([40, 200], abs=3)
    with pytest.raises(InputRefused, match="truncated"):
        load(data[:-60])


@pytest.mark.parametrize(
    ("mode", "kind", "options"),
    [
        *((mode, "PNG", {}) for mode in ("1", "L", "P", "LA", "RGBA", "I;16")),
        *((mode, "TIFF", {}) for mode in ("1", "P", "RGBA", "CMYK", "I;16", "I;16B", "I", "F")),
        ("1", "TIFF", {"compression": "group3", "tiffinfo": {262: 0}}),
        ("RGB", "TIFF", {"compression": "jpeg"}),
        ("CMYK", "JPEG", {}),
    ],
)
def test_ink_is_dark_and_paper_white_in_every_mode(load, mode, kind, options):
    ink = np.zeros((32, 32), bool)
    ink[:, :16] = True
    if mode.endswith("A"):
        image = Image.new(mode, (32, 32), "black")
        image.putalpha(Image.fromarray(ink).convert("L"))
    elif mode[0] in "IF":
        depth = {"I;16": "<u2", "I;16B": ">u2", "I": "i4", "F": "f4"}[mode]
        image = Image.fromarray(np.where(ink, 4000, 64000).astype(depth))
    else:
        image = Image.fromarray(~ink).convert("L").convert(mode)
    shown = picture(load(encoded(image, kind, **options)), (32, 32))
    assert shown[:, :12].max() < 60 and shown[:, 20:].min() > 235


@pytest.mark.parametrize(
    ("pixels", "options", "points"),
    [
        ((1728, 1078), {"dpi": (204, 98)}, (610, 792)),
        ((1728, 1078), {"x_resolution": 204, "y_resolution": 98, "resolution_unit": 1}, (610, 792)),
        ((1078, 1728), {"dpi": (98, 204), "tiffinfo": {274: 6}}, (610, 792)),
        ((1240, 1754), {"dpi": (150, 150)}, (595, 842)),
        ((1700, 2200), {}, (612, 792)),
        ((1700, 2200), {"dpi": (72, 72)}, (612, 792)),
        ((1700, 2200), {"dpi": (0, 0)}, (612, 792)),
        ((1700, 2200), {"dpi": (60000, 60000)}, (612, 792)),
    ],
)
def test_the_page_has_a_believable_size(load, pixels, options, points):
    bundle = load(encoded(Image.new("1", pixels, 1), "TIFF", compression="group4", **options))
    assert bundle.open()[0].rect[2:] == pytest.approx(points, abs=1)


@pytest.mark.parametrize("held", [1, 2**20])
def test_every_frame_becomes_a_page_in_order_and_the_bytes_repeat(load, monkeypatch, held):
    monkeypatch.setattr(images, "_HELD_BYTES", held)
    frames = [noise((40 + number, 30), number) for number in range(4)]
    data = encoded(frames[0], "TIFF", save_all=True, append_images=frames[1:])
    assert looks(load(data)) == [frame.tobytes() for frame in frames]
    assert load(data).pdf.read_bytes() == load(data).pdf.read_bytes()


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("JPEG", {}),
        ("JPEG", {"progressive": True}),
        ("PNG", {}),
        ("TIFF", {"save_all": True, "append_images": [noise((12, 9), 1)] * 2}),
        ("TIFF", {"save_all": True, "append_images": [noise((12, 9), 1)] * 2, "compression": "tiff_lzw"}),
    ],
)
def test_an_image_cut_anywhere_is_refused_or_loses_nothing(load, tmp_path, kind, options, capfd):
    data = encoded(noise((12, 9)), kind, **options)
    whole, accepted = looks(load(data)), 1
    for length in range(8, len(data), 7):
        try:
            assert looks(load(data[:length])) == whole, length
            accepted += 1
        except InputRefused as error:
            assert "truncated" in str(error)
    assert len(list((tmp_path / "scratch").iterdir())) == accepted < 8
    assert capfd.readouterr() == ("", "")


@needs_shared
def test_the_awkward_files_have_their_expected_outcomes(tmp_path):
    folder = SHARED / "data" / "awkward"
    for row in csv.DictReader((folder / "expected.csv").read_text().splitlines()):
        if row["outcome"] == "refuse":
            with pytest.raises(InputRefused):
                prepare(folder / row["file"], tmp_path)
        else:
            assert prepare(folder / row["file"], tmp_path).pages == int(row["pages"]), row["file"]
