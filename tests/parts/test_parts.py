import io
import random
import re
import signal
import subprocess
import sys
from pathlib import Path

import matplotlib
import pikepdf
import pymupdf
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pikepdf import Array, Dictionary, Name, Object
from support import SHARED, needs_shared

from docseam.errors import InputRefused
from docseam.pages.opening import prepare
from docseam.parts import assembly
from docseam.parts.naming import part_name
from docseam.parts.part import Part, write_parts
from docseam.parts.staging import staged

BOX = [0, 0, 200, 200]


def tangled():
    """Four pages that share and point at each other in every usual way. Page n's data say SECRETn."""
    pdf = pikepdf.new()
    new, root = pdf.make_indirect, pdf.Root
    font = new(Dictionary(Type=Name.Font, Subtype=Name.Type1, BaseFont=Name.Helvetica))
    shared = new(Dictionary(Font={"/F": font}, XObject={}, Pattern={}, ExtGState={}, Properties={}))
    root.Pages.update({"/Resources": shared, "/MediaBox": BOX, "/CropBox": [2, 2, 190, 195], "/Rotate": 90})
    pages = [new(Dictionary(Type=Name.Page, Parent=root.Pages)) for _ in range(4)]
    root.Pages.Kids, root.Pages.Count = pages, 4

    def drawing(content, **keys):
        return pdf.make_stream(content.encode(), **{"Subtype": Name.Form, "BBox": BOX} | keys)

    def annotation(subtype, **keys):
        return new(Dictionary(Type=Name.Annot, Subtype=Name("/" + subtype), Rect=[150, 5, 180, 25], **keys))

    group = new(Dictionary(T="all", FT=Name.Tx, V="SECRET0 by inheritance", Kids=[]))
    radio = new(Dictionary(T="pick", FT=Name.Btn, Ff=1 << 15, V=Name("/SECRET2"), Kids=[], Opt=[]))
    layers, names, tags, note = [], [], [], None
    for n, page in enumerate(pages):
        secret = f"SECRET{n}"
        text = f"BT /F 9 Tf 9 {20 * n + 20} Td ({secret}) Tj ET "
        layers.append(new(Dictionary(Type=Name.OCG, Name=secret)))
        image = {"Subtype": Name.Image, "Width": 7, "Height": 1, "BitsPerComponent": 8}
        shared.XObject[f"/Im {n}"] = pdf.make_stream(secret.encode(), ColorSpace=Name.DeviceGray, **image)
        shared.XObject[f"/Bare{n}"] = drawing(f"q 70 0 0 9 9 150 cm /Im#20{n} Do Q")
        shared.XObject[f"/Fm{n}"] = drawing(f"{text} /Bare{n} Do", Resources=shared, PieceInfo={"/X": "SECRET3"})
        shared.XObject[f"/Off{n}"] = drawing("0 0 200 200 re f", OC=layers[n])
        tiles = {"PatternType": 1, "PaintType": 1, "TilingType": 1, "XStep": 200, "YStep": 200}
        shared.Pattern[f"/P{n}"] = pdf.make_stream(text.encode(), BBox=BOX, Resources=shared, **tiles)
        mask = drawing(f"1 g {text}", Resources=shared, Group={"/S": Name.Transparency, "/CS": Name.DeviceGray})
        shared.ExtGState[f"/G{n}"] = Dictionary(SMask={"/S": Name.Luminosity, "/G": mask})
        shared.Font[f"/T{n}"] = new(
            Dictionary(
                Type=Name.Font, Subtype=Name.Type3, FontBBox=BOX, FontMatrix=[0.1, 0, 0, 0.1, 0, 0],
                CharProcs={"/a": pdf.make_stream(f"9 0 d0 {text}".encode())}, Resources=shared,
                Encoding={"/Differences": [97, Name.a]}, FirstChar=97, LastChar=97, Widths=[9],
            )
        )  # fmt: skip
        page.Contents = [
            pdf.make_stream(f"/Off{n} Do BT /T{n} 9 Tf 99 9 Td (a) Tj /F 9 Tf (/Fm0) Tj ET /Fm{n}".encode()),
            pdf.make_stream(f" Do /Pattern cs /P{n} scn 0 0 30 99 re f /G{n} gs 0 g 0 0 99 99 re f".encode()),
        ]
        field = annotation("Widget", T=f"f{n}", Parent=group, P=page, DA="/F 9 Tf", AP={"/N": drawing(text)})
        if n:
            field.V = secret
        button = annotation("Widget", Parent=radio, AS=Name.Off, AP={"/N": {f"/{secret}": drawing("")}})
        group.Kids.append(field), radio.Kids.append(button), radio.Opt.append(secret)
        note = annotation("Text", Contents=secret, P=page, **({"IRT": note} if note is not None else {}))
        note.Popup = annotation("Popup", Parent=note)
        after = (n + 1) % 4
        named = annotation("Link", A={"/S": Name.GoTo, "/D": f"SECRET{after}"}, Contents=f"to SECRET{after}")
        direct = Dictionary(Subtype=Name.Link, Rect=[0, 0, 50, 50], Border=[0, 0, 0], Dest=[pages[after], Name.Fit])
        hide = annotation("Link", A={"/S": Name.Hide, "/T": [group.Kids[0]]})
        page.Annots = [field, button, note, note.Popup, named, direct, hide]
        page.B = [new(Dictionary(Type=Name.Bead, P=pages[after], T={"/I": {"/Title": "SECRET3"}}))]
        tags.append(new(Dictionary(Type=Name.StructElem, Pg=page, Alt=secret)))
        names += [secret, Array([page, Name.Fit])]
    xfa = pdf.make_stream(b"SECRET0 SECRET3")
    root.AcroForm = Dictionary(Fields=[group, radio], DR=shared, XFA=xfa, CO=list(group.Kids))
    root.OCProperties = Dictionary(OCGs=layers, D={"/OFF": layers, "/Order": [["SECRET3", *layers]]})
    root.StructTreeRoot = new(Dictionary(Type=Name.StructTreeRoot, K=tags))
    root.Names = Dictionary(Dests={"/Names": names})
    root.PageLabels = Dictionary(Nums=[0, {"/S": Name.r}, 3, {"/S": Name.D, "/P": "SECRET3-"}])
    root.Metadata, root.Lang = pdf.make_stream(b"<x>SECRET0</x>"), "nl"
    pdf.docinfo.update({"/Title": "SECRET0", "/CreationDate": "D:20200102030405Z"})
    with pdf.open_outline() as outline:
        items = [pikepdf.OutlineItem(f"SECRET{n}", pikepdf.String(f"SECRET{n}")) for n in range(4)]
        heading = pikepdf.OutlineItem("SECRET3 heading")
        (
            items[0].children.append(items[1]),
            items[1].children.append(items[2]),
            heading.children.append(items[3]),
        )
        outline.root += [items[0], heading]
    return pdf


@pytest.fixture
def split(tmp_path):
    def split(pdf, *ranges, password=None, overwrite=False, **options):
        if pdf is not None:
            pdf.save(tmp_path / "in.pdf", fix_metadata_version=False, **options)
        source = prepare(tmp_path / "in.pdf", tmp_path / "scratch", password)
        parts = [Part(*pages, part_name(n, len(ranges), "x")) for n, pages in enumerate(ranges, 1)]
        with staged(tmp_path / "out", overwrite, source.path) as stage:
            warnings = write_parts(source, parts, stage)
        assert_same_look(source, parts, tmp_path / "out")
        return [tmp_path / "out" / part.name for part in parts], warnings

    return split


def assert_same_look(source, parts, folder):
    def look(page):
        zoom = 200 / page.rect.height
        return page.rect, page.get_text(), page.get_pixmap(matrix=pymupdf.Matrix(zoom, zoom)).samples

    with source.open() as original:
        for part in parts:
            with pymupdf.open(folder / part.name) as copy:
                copy.authenticate(source.password or "")
                expected = original.pages(part.first_page - 1, part.last_page)
                assert list(map(look, copy)) == list(map(look, expected)), (source.path, part)


def secrets_in(path):
    with pikepdf.open(path) as pdf:
        objects = [item for item in pdf.objects if isinstance(item, Object)]
        data = b" ".join(o.read_bytes() if isinstance(o, pikepdf.Stream) else o.unparse(True) for o in objects)
    return {int(number) + 1 for number in re.findall(rb"SECRET(\d)", data)}


@pytest.mark.parametrize("ranges", [[(1, 1), (2, 2), (3, 3), (4, 4)], [(1, 2), (3, 4)], [(2, 3)], [(1, 4)]])
def test_a_part_looks_the_same_and_holds_nothing_of_other_pages(split, ranges):
    paths, warnings = split(tangled(), *ranges)
    assert [secrets_in(path) for path in paths] == [set(range(first, last + 1)) for first, last in ranges]
    assert warnings == []


@pytest.mark.parametrize("way", ["private", "note", "form"])
def test_a_font_brings_nothing_of_other_pages(split, way):
    pdf = tangled()
    shared = pdf.Root.Pages.Resources
    stray = {
        "private": Dictionary(PieceInfo={"/X": "SECRET3"}),
        "note": Dictionary(Subtype=Name.Text, Rect=BOX, Contents="SECRET3"),
        "form": pdf.make_stream(b"", Subtype=Name.Form, Resources=shared),
    }
    shared.Font.F.Further = pdf.make_indirect(pikepdf.Array([pdf.make_indirect(stray[way])]))
    assert secrets_in(split(pdf, (1, 1))[0][0]) == {1}


@pytest.mark.parametrize("lock", [None, pikepdf.Encryption(owner="boss", R=4)])
def test_a_part_too_large_for_memory_is_as_clean(split, monkeypatch, lock):
    monkeypatch.setattr(assembly, "_HELD_BYTES", 0)
    paths, _ = split(tangled(), (1, 1), (2, 4), encryption=lock)
    assert [secrets_in(path) for path in paths] == [{1}, {2, 3, 4}]
    split(None, (1, 1), (2, 4))  # a rerun finds the same parts


@pytest.mark.parametrize("tree", ["plain", "twice", "nested", "sizeless"])
def test_opening_a_long_file_again_changes_no_part(split, monkeypatch, tree):
    pdf = tangled()
    root = pdf.Root.Pages
    if tree == "twice":  # qpdf makes a new object of a page that is listed twice
        root.Kids[3] = root.Kids[2]
    elif tree == "nested":  # the root has as many kids as pages, but they are not the pages
        first, second, *rest = root.Kids
        full, empty = (
            pdf.make_indirect(Dictionary(Type=Name.Pages, Parent=root, Kids=kids, Count=len(kids)))
            for kids in ([first, second], [])
        )
        first.Parent, second.Parent, root.Kids = full, full, [full, *rest, empty]
    elif tree == "sizeless":
        del root.MediaBox
    split(pdf, (1, 1), (2, 3), (4, 4))
    monkeypatch.setattr("docseam.parts.part.REOPEN_EVERY", 1)
    paths, _ = split(None, (1, 1), (2, 3), (4, 4))  # other bytes would be refused
    assert secrets_in(paths[1]) == {2, 3}


@pytest.mark.parametrize("reopen_every", [1, 500])
def test_a_page_that_only_mupdf_finds_is_refused(split, tmp_path, monkeypatch, reopen_every):
    monkeypatch.setattr("docseam.parts.part.REOPEN_EVERY", reopen_every)
    tangled().save(file := io.BytesIO(), fix_metadata_version=False)
    (tmp_path / "in.pdf").write_bytes(re.sub(rb"(/Count 4 [^\n]*?/Kids \[ \d+) 0", rb"\1 1", file.getvalue()))
    with pytest.raises(InputRefused, match="damaged"):
        split(None, (1, 4))


def test_a_hole_inside_the_file_is_reported(split, tmp_path):
    tangled().save(file := io.BytesIO(), fix_metadata_version=False)
    image = re.search(rb"\d+ 0 obj\n<< /BitsPerComponent.*?endobj", file.getvalue(), re.DOTALL)[0]
    (tmp_path / "in.pdf").write_bytes(file.getvalue().replace(image, bytes(len(image))))
    assert "damaged inside" in split(None, (1, 4))[1][0]


def test_a_part_keeps_what_is_its_own(split):
    (_, middle, last), _ = split(tangled(), (1, 1), (2, 3), (4, 4))
    with pymupdf.open(middle) as part:
        assert part.get_toc() == [[1, "SECRET1", 1], [2, "SECRET2", 2]]
        assert [page.get_label() for page in part] == ["ii", "iii"]
        assert [[link["page"] for link in page.get_links()] for page in part] == [[1, 1], []]
        assert (part.language, part.metadata["creationDate"]) == ("nl", "D:20200102030405Z")
    with pikepdf.open(middle) as part:
        assert [layer.Name for layer in part.Root.OCProperties.D.OFF] == ["SECRET1", "SECRET2"]
        group, radio = part.Root.AcroForm.Fields
        assert [(field.T, field.V) for field in group.Kids] == [("f1", "SECRET1"), ("f2", "SECRET2")]
        assert (radio.V, list(radio.Opt)) == (Name.SECRET2, ["SECRET1", "SECRET2"])
        assert len(part.Root.AcroForm.CO) == 2 and "/F" in part.Root.AcroForm.DR.Font
        note, reply = (page.Annots[2] for page in part.pages)
        assert reply.IRT.objgen == note.objgen == note.Popup.Parent.objgen and "/IRT" not in note
        assert part.check_pdf_syntax() == []
    assert pymupdf.open(last).get_toc() == [[1, "SECRET3 heading", -1], [2, "SECRET3", 1]]


def test_names_that_are_not_utf8_survive(split):
    pdf = tangled()
    odd = Object.parse(b"/J#E4")
    pdf.Root.Pages.Resources.XObject[odd] = pdf.Root.Pages.Resources.XObject.Fm1
    page = pdf.Root.Pages.Kids[1]
    page.Contents = pdf.make_stream(b"/J\xe4 Do BI /W 4 /H 1 /BPC 8 /CS /G ID /#\xff/ EI")
    page.Annots[1].AP.N[odd] = pdf.Root.Pages.Resources.XObject.Bare1
    page.Annots[1].AS = page.Annots[1].Parent.V = odd
    (path,), _ = split(pdf, (2, 2))
    with pikepdf.open(path) as part:
        assert odd == part.Root.AcroForm.Fields[1].V and secrets_in(path) == {2}


@pytest.mark.parametrize("simple", [True, False])
def test_a_whole_font_is_trimmed_where_that_is_safe_for_any_text(split, tmp_path, simple):
    font = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans.ttf")
    with pymupdf.open() as pdf:
        for first in range(32, 256, 56):
            page = pdf.new_page(width=300, height=20)
            page.insert_font("F", font, set_simple=simple)
            page.insert_text((2, 15), "".join(map(chr, range(first, first + 56))), fontname="F", fontsize=8)
        pdf.save(tmp_path / "in.pdf", deflate=True)
    paths, _ = split(None, (1, 1), (2, 2), (3, 3), (4, 4))
    assert (sum(path.stat().st_size for path in paths) < (tmp_path / "in.pdf").stat().st_size) == simple
    assert child(tmp_path, "write_parts(source, [Part(2, 2, 'alone.pdf')], here)").communicate()[0] == ""
    assert (tmp_path / "alone.pdf").read_bytes() == paths[1].read_bytes()


def test_a_creation_date_stated_only_in_xmp_is_kept(split):
    pdf = tangled()
    del pdf.docinfo.CreationDate, pdf.Root.Metadata
    with pdf.open_metadata(update_docinfo=False) as metadata:
        metadata["xmp:CreateDate"] = "2019-05-06T07:08:09"
    (path,), _ = split(pdf, (2, 2))
    assert pymupdf.open(path).metadata["creationDate"] == "D:20190506070809"


def test_a_page_that_cannot_be_decoded_is_reported(split):
    pdf = tangled()
    pdf.Root.Pages.Kids[0].Contents = pdf.make_stream(b"not deflated", Filter=Name.FlateDecode)
    assert "damaged" in split(pdf, (1, 1))[1][0]


def test_a_signature_is_reported_and_its_mark_stays(split):
    pdf = tangled()
    field = pdf.Root.Pages.Kids[3].Annots[0]
    field.FT, field.V = Name.Sig, Dictionary(Type=Name.Sig, Contents="seal", Reference=[{"/Data": pdf.Root}])
    (path,), warnings = split(pdf, (4, 4))
    assert "signature" in warnings[0]
    with pikepdf.open(path) as part:
        assert part.pages[0].Annots[0].Subtype == Name.Stamp and secrets_in(path) == {4}


def test_attachments_go_only_with_the_whole_file(split):
    pdf = tangled()
    pdf.attachments["terms.txt"] = b"SECRET0"
    (path,), warnings = split(pdf, (2, 4))
    assert "terms.txt" in warnings[0] and secrets_in(path) == {2, 3, 4}
    (path,), warnings = split(pdf, (1, 4), overwrite=True)
    assert (warnings, pymupdf.open(path).embfile_get("terms.txt")) == ([], b"SECRET0")


@pytest.mark.parametrize(("user", "given", "revision"), [("sésame", "sésame", 4), ("u", "boss", 6), ("", None, 3)])
def test_parts_keep_both_passwords_and_the_permissions(split, user, given, revision):
    allow = pikepdf.Permissions(extract=False)
    modern = revision > 3
    lock = pikepdf.Encryption(user=user, owner="boss", R=revision, allow=allow, aes=modern, metadata=modern)
    (path,), _ = split(tangled(), (2, 3), password=given, encryption=lock)
    part = pymupdf.open(path)
    assert bool(part.needs_pass) == bool(user) and b"SECRET" not in path.read_bytes()
    assert part.authenticate(user) and not part.permissions & pymupdf.PDF_PERM_COPY
    assert part.authenticate("boss")
    split(None, (2, 3), password=given)  # a rerun, though the bytes differ
    with pytest.raises(InputRefused, match="--overwrite"):
        split(None, (1, 2), password=given)


def test_bytes_do_not_depend_on_the_process_or_on_the_other_parts(split, tmp_path):
    (_, second), _ = split(tangled(), (1, 1), (2, 4))
    assert child(tmp_path, "write_parts(source, [Part(2, 4, 'alone.pdf')], here)").wait() == 0
    assert (tmp_path / "alone.pdf").read_bytes() == second.read_bytes()


def test_a_repaired_file_is_split(split, tmp_path):
    tangled().save(
        file := io.BytesIO(), object_stream_mode=pikepdf.ObjectStreamMode.generate, fix_metadata_version=False
    )
    (tmp_path / "in.pdf").write_bytes(file.getvalue()[:-25])
    assert secrets_in(split(None, (3, 4))[0][0]) == {3, 4}


@settings(derandomize=True, max_examples=200, database=None)
@given(st.text(max_size=300) | st.sampled_from(["../../x", "C:\\x", "=SUM(A1)", "con.", "界" * 200]))
def test_any_type_name_gives_a_safe_file_name(type_name):
    name = part_name(7, 12, type_name)
    assert re.fullmatch(r"007_[\w-]+\.pdf", name) and len(name.encode()) < 100


def test_names_sort_in_page_order():
    assert (part_name(1, 999, "nda"), part_name(1, 1000, "tax form")) == ("001_nda.pdf", "0001_tax_form.pdf")


def child(folder, code):
    """Run code in a new process, with the folder's in.pdf prepared."""
    prelude = (
        "from docseam.pages.opening import prepare; from docseam.parts.part import *;"
        "import sys, pathlib; from docseam.parts.staging import staged; here = pathlib.Path(sys.argv[1]);"
        "source = prepare(here / 'in.pdf', here)\n"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.Popen([sys.executable, "-c", prelude + code, folder], text=True, **pipes)


def test_a_killed_run_shows_nothing_and_is_cleared_while_a_live_one_is_left_alone(split, tmp_path):
    tangled().save(tmp_path / "in.pdf", fix_metadata_version=False)
    code = (
        "with staged(here / 'out') as stage:\n"
        "    write_parts(source, [Part(1, 4, '001_x.pdf')], stage); print(stage, flush=True); input()"
    )
    doomed, live = child(tmp_path, code), child(tmp_path, code)
    stages = [tmp_path / run.stdout.readline().strip() for run in (doomed, live)]
    doomed.kill()
    assert doomed.wait() == -signal.SIGKILL and not (tmp_path / "out").exists()
    split(None, (1, 4))
    assert [stage.exists() for stage in stages] == [False, True]
    assert (live.communicate("\n")[0], live.returncode) == ("", 0)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in.pdf", "out"]


@pytest.mark.parametrize(("size", "held"), [(0, 0), (10**6, 0), (0, 10**9)], ids=["closing", "writing", "from memory"])
def test_a_write_that_the_disk_refuses_leaves_nothing(tmp_path, size, held):
    pdf = tangled()
    pdf.attachments["ballast"] = random.Random(0).randbytes(size)
    pdf.save(tmp_path / "in.pdf", fix_metadata_version=False)
    code = (
        f"from docseam.parts import assembly; assembly._HELD_BYTES = {held}\n"
        "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (999, 999))\n"
        "with staged(here / 'out') as stage: write_parts(source, [Part(1, 4, '001_x.pdf')], stage)"
    )
    assert re.search(r"TryAgain: .*File too large", child(tmp_path, code).communicate()[0])
    assert [path.name for path in tmp_path.iterdir()] == ["in.pdf"]


def test_only_earlier_parts_are_replaced_and_only_when_asked(split, tmp_path):
    (first, _), _ = split(tangled(), (1, 2), (3, 4))
    split(None, (1, 2), (3, 4))
    with pytest.raises(InputRefused, match="--overwrite"):
        split(None, (1, 4))
    (mine := tmp_path / "out" / "2024_taxes.pdf").write_bytes((tmp_path / "in.pdf").read_bytes())
    with pytest.raises(InputRefused, match=r"2024_taxes\.pdf, which is not a part"):
        split(None, (1, 4), overwrite=True)
    mine.unlink()
    with pytest.raises(InputRefused, match="the input itself"), staged(first.parent, True, first):
        pass
    assert secrets_in(first) == {1, 2}
    split(None, (1, 4), overwrite=True)
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["001_x.pdf", "in.pdf", "out"]


def test_a_file_in_the_folders_place_is_left_alone(split, tmp_path):
    (tmp_path / "out").write_text("mine")
    with pytest.raises(InputRefused, match="Not a directory"):
        split(tangled(), (1, 4), overwrite=True)
    assert (tmp_path / "out").read_text() == "mine"


@needs_shared
@pytest.mark.parametrize(
    "name",
    [
        *("annotations_review", "cropbox", "form_government_filled", "hidden_layer", "huge_userunit"),
        *("owner_password_static_xfa", "shared_resources_scans", "signed_visible", "xref_missing_tail"),
    ],
)
def test_real_files_split_into_pages_that_look_and_weigh_the_same(tmp_path, name):
    source = prepare(SHARED / "data" / "awkward" / f"{name}.pdf", tmp_path / "scratch")
    parts = [Part(page, page, f"{page}.pdf") for page in range(1, source.pages + 1)]
    write_parts(source, parts, tmp_path)
    assert_same_look(source, parts, tmp_path)
    assert sum((tmp_path / part.name).stat().st_size for part in parts) < 1.2 * source.path.stat().st_size
