"""Sheets as a mailroom scans them: backs, separator sheets, notes in other scripts and faxes."""

import numpy as np
import pymupdf
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageOps
from sheets import PROSE, picture, typed

MM = 120 / 25.4  # pixels of a `picture`
NOTES = {
    "russian": ["Прошу выдать мне справку о доходах за прошлый год.", "С уважением, Ольга Придумкина"],
    "greek": ["Παρακαλώ να μου στείλετε τη βεβαίωση του περασμένου έτους.", "Με εκτίμηση, Ελένη"],
    "arabic": ["نرجو إرسال شهادة الراتب للعام الماضي في أقرب وقت", "مع خالص التحية والتقدير"],
    "korean": ["지난해 소득 증명서를 보내 주시기 바랍니다", "감사합니다 안녕히 계십시오"],
    "chinese": ["请把去年的收入证明寄到我的新地址", "谢谢你们的帮助"],
    "japanese": ["去年の収入証明書を送ってください", "よろしくお願いします"],
}


def note(lines, page=None, top=150, style="font-size: 13px"):
    """In any script, with the fonts that MuPDF has."""
    page = pymupdf.open().new_page() if page is None else page
    page.insert_htmlbox((72, top, 540, 800), "<br>".join(lines), css=f"* {{line-height: 1.9; {style}}}")
    return page


def back(shows=0.0, blur=0.7, holes=False, streak=False, specks=0, front=None, seed=0):
    """The empty back of a sheet, on which that share of the front's contrast shows."""
    front = ImageOps.mirror(front or picture(typed(PROSE * 3))).filter(ImageFilter.GaussianBlur(blur))
    rng = np.random.default_rng(seed)
    shades = 238 * (1 - shows * (1 - np.array(front) / 255)) + rng.normal(0, 2, front.size[::-1])
    sheet = Image.fromarray(shades.clip(0, 255).astype(np.uint8))
    pen = ImageDraw.Draw(sheet)
    for top in (108, 188) if holes else ():
        pen.circle((sheet.width - 12 * MM, top * MM), 3 * MM, 20)
    if streak:
        pen.line((0.4 * sheet.width, 0, 0.4 * sheet.width, sheet.height), 90, 3)
    for spot in rng.random((specks, 2)) * sheet.size:
        pen.circle(tuple(spot), rng.uniform(0.5, 1.5), 60)
    return sheet


def written_on(sheet, shade=175, top=0.7, length=60):
    """With one line of joined loops, so many millimetres long, as a pencil leaves."""
    along = np.linspace(0, length, 12 * length)
    x = 40 + along + 1.2 * np.cos(2.1 * along)
    y = 1.6 * np.sin(2.1 * along) * (1 + 0.6 * np.sin(0.7 * along))
    ImageDraw.Draw(sheet).line(list(zip(x * MM, y * MM + top * sheet.height, strict=True)), shade, 2)
    return sheet


def with_patch(page, bars="nwnw", across=False, length=200):
    """A patch code as Kodak specifies it, in points."""
    start = 300
    for bar in bars:
        end = start + {"n": 5.8, "w": 14.4}[bar]
        page.draw_rect((200, start, 200 + length, end) if across else (start, 400, end, 400 + length), None, fill=0)
        start = end + 5.8
    return page


def with_code(page, text, kind="QRCode", box=(220, 400, 380, 560)):
    code = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, kind))
    image = Image.fromarray(np.array(code.to_image(scale=6)))
    page.insert_image(box, pixmap=pymupdf.Pixmap(pymupdf.csGRAY, *image.size, image.tobytes(), False))
    return page
