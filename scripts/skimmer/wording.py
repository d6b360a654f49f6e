"""Random text with the words, numbers and signs of office documents."""

import itertools
import random
import string
from functools import cache

from wordfreq import top_n_list

from docseam.ocr.ppocr.recognition import UNKNOWN

ALPHABET = ["", *string.digits, *string.ascii_letters, *string.punctuation, *"€£§°•"]
ACCENTED = "àáâãäåæçèéêëìíîïñòóôõöøùúûüýąćčďęěğłńňőřśşšťůűźżž"
ALPHABET += [*ACCENTED, *ACCENTED.upper(), "ß", UNKNOWN, " "]
CLASSES = {letter: index for index, letter in enumerate(ALPHABET)}
PLAIN = str.maketrans("‘’“”–—", "''\"\"--")
RARE = "©®±½¼«»¿¡ºª¥¢µ¶×÷™œÞðİı"  # left to PP-OCR, like every letter of another script
LANGUAGES = {"en": 60, "nl": 12, "de": 6, "fr": 6, "es": 5, "it": 1, "pt": 2, "pl": 2, "cs": 2, "sv": 1, "nb": 1}
LANGUAGES |= {"hu": 1, "tr": 1, "ro": 0.4, "lv": 0.2, "lt": 0.2, "is": 0.2}
# 0 stands for any digit, A and a for any letter, and w for a word.
SHAPES = (
    "0 0 0 00 00 000 0000 00000 0. 0. 00. 0.0 0.00 00.00 000.00 0,000.00 0.000,00 $000.00 $00,000 €00,00 £0.00 00% "
    "00/00/00 00/00/0000 00-00-0000 00.00.0000 1900 2000 1900, 00, 00:00 (000) 000-0000 000-000-0000 00000000 -0- (0) "
    "(a) a. A. A.A. AA AAA AA-0000 A0A 0A0 AA00AAAA0000 #0000 00/000 w@w.com www.w.nl w/w w-w w_w & - - / * • § : I 1 1"
)
SURROUNDS = ["{},"] * 8 + ["{}."] * 6 + ["{}:"] * 6 + ["{};", "({})", "({}", "{})", '"{}"', "{}'s", "{}?", "[{}]"]


def classes(text: str) -> bytes:
    """Return the position in the alphabet of each character."""
    return bytes(CLASSES.get(letter, CLASSES[UNKNOWN]) for letter in text.translate(PLAIN))


def words(rng: random.Random, language: str | None) -> list[str]:
    """Return more words than fit on a line, in one style, and in a Latin language unless one is given."""
    language = language or rng.choices(list(LANGUAGES), list(LANGUAGES.values()))[0]
    known, weights = _vocabulary(language)
    capitals, titles = rng.random() < 0.25, rng.choice([0.15, 0.15, 0.9])
    shaped, made = rng.choice([0.05, 0.1, 0.3, 0.7]), []
    for word in rng.choices(known, cum_weights=weights, k=14):
        if rng.random() < shaped:
            word = "".join(_filled(sign, word, rng) for sign in rng.choice(SHAPES.split()))
        elif rng.random() < 0.02:
            word = "".join(rng.choices([*ALPHABET[1:-2], *RARE], k=rng.randint(1, 5)))
        else:
            word = word.upper() if capitals else word.capitalize() if rng.random() < titles else word
            word = rng.choice(SURROUNDS).format(word) if rng.random() < 0.2 else word
        made.append(word)
    return made


def _filled(sign: str, word: str, rng: random.Random) -> str:
    choices = {"0": string.digits, "A": string.ascii_uppercase, "a": string.ascii_lowercase, "w": [word]}
    return rng.choice(choices.get(sign, sign))


@cache
def _vocabulary(language: str) -> tuple[list[str], list[float]]:
    known = top_n_list(language, 40_000)
    return known, list(itertools.accumulate((rank + 5) ** -0.8 for rank in range(len(known))))
