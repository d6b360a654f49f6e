"""All that `general` weighs about each seam."""

import numpy as np

from docseam.models.seams.cues import CUES
from docseam.models.seams.details import BARE, LOOSE, NAMED, ROMAN, SIGNS
from docseam.models.seams.pairs import Features, Pages, compared, dot, overlap, prefixed, rarities, twins, unit
from docseam.pages.structure import TRAITS

CHAIN = 8  # a count that runs on for so many pages to both sides may be a stamp of the whole bundle
SLIP_ROWS = 3
FINE = ("line_height", "margin_left", "margin_right", "first_top", "body_bottom", "spacing", "paper", "aspect", "size")
USUAL = ("body_top", "body_bottom", "title", "logo", "short_rows", "rows", "contact", "date", "fields", "centred")


def general_features(pages: Pages) -> Features:
    """Return the features. Each name starts with its kind of evidence."""
    first, last = pages.seen["ends"].T
    words = {
        "first": first,
        "last": pages.at(last, -1),
        "last_after": last,
        "first_here": first - pages.local_mean(first),
    }
    signs = dict(zip(SIGNS, pages.seen["signs"].T, strict=True))
    signs |= {f"{name}_before": pages.at(signs[name], -1) for name in SIGNS[SIGNS.index("tabular") :]}
    place = {"first": ~pages.has(-1), "last": ~pages.has(1)}
    found = pages.features | rarities(pages, "uncommon") | twins(pages, first / 4)
    kinds = {"words": words, "signs": signs, "place": place, "counts": _counts(pages), "match": _match(pages)}
    for kind, features in (kinds | {"stamps": _stamps(pages), "structure": _structure(pages)}).items():
        found |= prefixed(kind, features)
    return found


def slip_sheets(pages: Pages) -> np.ndarray:
    """Return 1 for each page that only names an exhibit. With a page number, it is a heading in its document."""
    cues = dict(zip(CUES, pages.seen["cues"].T, strict=True))
    bare = (np.expm1(cues["rows"]).round() <= SLIP_ROWS) & (pages.seen["signs"][:, SIGNS.index("marks_middle")] < 0.1)
    return cues["annex"] * bare * (pages.seen["bare"][:, 0] == 0)


def _counts(pages: Pages) -> Features:
    """A page may carry its own number and the bundle's. The bundle's is the one that never starts again."""
    value, total, kind, foot = pages.seen["edge_numbers"].transpose(1, 0, 2)
    same_edge = (foot[:, :, None] == pages.at(foot, -1)[:, None]) & (pages.at(value, -1)[:, None] > 0)
    step = np.where(same_edge & (value[:, :, None] > 0), value[:, :, None] - pages.at(value, -1)[:, None], -1)
    links = (step == 1) | (step == 2)  # a blank page is left out, but has its number
    back = ahead = value > 0
    opening, closing = (back & ~pages.has(side)[:, None] for side in (-1, 1))
    for _ in range(CHAIN):
        back = opening | _any(links & pages.at(back, -1)[:, None])
        ahead = closing | pages.at(_any((links & ahead[:, :, None]).transpose(0, 2, 1)), 1)
    running = back & ahead & (pages.high - pages.low > 2)[:, None]
    follows, skips, repeats = (_any(step == size) for size in (1, 2, 0))
    chained = follows | pages.at(_any((step == 1).transpose(0, 2, 1)), 1)
    found = {
        "running": _any(running),
        "running_named": _any(running & (kind == NAMED)),
        "running_size": np.log1p((value * running).max(axis=1)),
        "roman": _any(kind == ROMAN),
        "loose_follows": _any(follows & ~running & (kind == LOOSE)),
    }
    sorts = {"named": kind == NAMED, "bare": kind == BARE, "chained": chained}
    for name, own in ((name, mask & ~running) for name, mask in sorts.items()):
        lowest = np.where(own, value, 1000).min(axis=1) % 1000
        before = pages.at(lowest, -1)
        found |= {
            f"{name}_one": lowest == 1,
            f"{name}_two": lowest == 2,
            f"{name}_size": np.log1p(lowest),
            f"{name}_follows": _any(own & follows),
            f"{name}_skips": _any(own & skips),
            f"{name}_repeats": _any(own & repeats),
            f"{name}_falls": (lowest > 0) & (lowest < before),
            f"{name}_stops": (lowest == 0) & (before > 0),
            f"{name}_bridged": (before > 0) & (pages.at(lowest, 1) == before + 2),
            f"{name}_start": sum(pages.at(lowest, on) == on + 1 for on in range(1, 5)) / 4,
            f"{name}_inside": sum((pages.at(lowest, on) > on + 1) & (pages.at(lowest, on) < 12) for on in range(5)) / 4,
        }
    own_total = (total * ~running).max(axis=1)
    left = np.where(own_total > 0, ((total - value) * (total > 0) * ~running).max(axis=1), -1)
    return found | {
        "complete": pages.at(left == 0, -1),
        "incomplete": pages.at(left > 0, -1),
        "due": np.mean([pages.at(left, -on, -1) >= on for on in range(1, 5)], axis=0),
        "total_stays": (own_total > 0) & (own_total == pages.at(own_total, -1)),
    }


def _stamps(pages: Pages) -> Features:
    """A document's number stays for some pages and then rises. A page's never stays, and a form's never rises."""
    stamps, found = pages.seen["stamps"].reshape(len(pages.index), -1), []
    for stamp in stamps.T:
        before, shown = pages.at(stamp, -1), stamp > 0
        stays, rises = shown & (stamp == before), (stamp > before) & (before > 0)
        latest = pages.at(np.maximum.accumulate(pages.index * shown), -1)
        resumes = shown & (before == 0) & (latest >= pages.low) & (stamp - stamp[latest] == 1)
        staying = np.minimum(1, 8 * pages.local_mean(stays & (stamp > 2), 12))
        rising, resuming = (np.minimum(1, 8 * pages.local_mean(own, 12)) for own in (rises, resumes))
        changes = shown & (before > 0) & ~stays
        found.append([stays, stays * rising, rises * staying, changes * staying, shown * resuming, ~shown * resuming])
    names = ("stays", "stays_among_rises", "rises", "changes", "resumes", "pauses")
    return dict(zip(names, np.max(found, axis=0), strict=True))


def _match(pages: Pages) -> Features:
    """Pages of one document share their running heads, margins and columns, often to a hair."""
    found = compared(pages, "rows", best=True, relative=True) | compared(pages, "lefts", best=True, relative=True)
    found |= compared(pages, "crown", relative=True) | compared(pages, "hem", relative=True)
    rows = pages.seen["rows"]
    found |= {f"rows_shared_{back}": np.log1p(overlap(rows, pages.at(rows, -back))[0]) for back in (1, 2)}
    top, end = (unit(part.astype(np.float32), centred=True) for part in pages.seen["columns"].transpose(1, 0, 2))
    found |= {"columns_run_on": dot(top, pages.at(end, -1)), "columns_repeat": dot(top, pages.at(top, -1))}
    moved = abs(pages.seen["edges"] - pages.at(pages.seen["edges"], -1)).reshape(len(rows), -1)
    found |= {f"edge_{at}": np.log(change + 0.002) for at, change in enumerate(moved.T)}
    cues = dict(zip(CUES, pages.seen["cues"].T, strict=True))
    found |= {f"fine_{name}": np.log(abs(cues[name] - pages.at(cues[name], -1)) + 0.002) for name in FINE}
    found |= {f"unusual_{name}": cues[name] - pages.local_mean(cues[name], 5) for name in USUAL}
    return found | {f"turn_{name}": cues[name] != pages.at(cues[name], -1) for name in ("ocr", "glanced")}


def _structure(pages: Pages) -> Features:
    """A change says little in a file whose every page is stored differently."""
    found: Features = {}
    traits = pages.seen["traits"]
    before, further = pages.at(traits, -1), pages.at(traits, -2)
    for at, name in enumerate(TRAITS):
        known = (traits[:, at] > 0) & (before[:, at] > 0)
        changes = known & (traits[:, at] != before[:, at])
        returns = (traits[:, at] == further[:, at]) | (pages.at(traits[:, at], 1) == before[:, at])
        found |= {f"{name}_changes": changes, f"{name}_stays": known & ~changes, f"{name}_returns": changes & returns}
        found[f"{name}_changing"] = pages.local_mean(changes, 8)
    shared = {}
    for name in ("faces", "programs"):
        bits = pages.seen[name]
        found |= compared(pages, name, best=True, relative=True)
        behind = pages.at(bits, -1) | pages.at(bits, -2) | pages.at(bits, -3)
        shared[name] = np.bitwise_count(bits & behind).sum(axis=1, dtype=np.float32)
        found[f"{name}_shared"] = np.log1p(shared[name])
    found["embedded_again"] = again = np.maximum(0, 1 - shared["programs"] / np.maximum(1, shared["faces"])) * (
        shared["faces"] > 0
    )
    return found | {"embedding_again": pages.local_mean(again, 8)}


def _any(flags: np.ndarray) -> np.ndarray:
    """Along the last axis, which is so short that NumPy's own reduction is many times slower."""
    found = flags[..., 0].copy()
    for at in range(1, flags.shape[-1]):
        found |= flags[..., at]
    return found
