"""What a row of the speed benchmark gives."""

from typing import Any

Figure = dict[str, Any]


class Unavailable(Exception):
    """This machine or these inputs do not allow a row."""


def figure(work: str, unit: str, own: float, peer: str, theirs: float, **more: float) -> Figure:
    """Return one measurement beside its peer's, as a row of the output."""
    ratio = round(own / theirs, 3) if theirs else None
    compared = {"docseam": round(own, 3), "peer": round(theirs, 3), "peer_name": peer, "ratio": ratio}
    return {"work": work, "unit": unit} | compared | {key: round(value, 3) for key, value in more.items()}
