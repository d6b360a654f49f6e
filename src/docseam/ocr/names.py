"""An engine's settings in one word, for the command line."""

from dataclasses import replace
from pathlib import Path

from docseam.defaults import default_params
from docseam.errors import UsageError
from docseam.ocr.engine import OcrSettings


def settings_named(name: str, weights: Path | None = None) -> OcrSettings:
    """Return the settings of the engine with that name, or raise UsageError."""
    settings = OcrSettings(**default_params()["ocr"] | {"weights": weights and str(weights.absolute())})
    match name.replace("+", ":").split(":"):
        case ["ppocr" | "doctr" | "tesseract" as engine]:
            return replace(settings, engine=engine)
        case ["ppocr", "f32"]:
            return replace(settings, engine="ppocr", precision="f32")
        case ["doctr", detector, recogniser]:
            return replace(settings, engine="doctr", detector=detector, recogniser=recogniser)
    raise UsageError(f"{name!r} is no engine: name ppocr, ppocr:f32, tesseract, doctr or doctr:DETECTOR+RECOGNISER")
