"""How large an input may be. Each check needs only a header, so a refusal is quick."""

from docseam.errors import InputRefused

MAX_BYTES = 8 * 10**9
MAX_PAGES = 50_000
MAX_IMAGE_PIXELS = 150 * 10**6  # A0 at 300 dpi has 139 million


def check_bytes(size: int) -> None:
    """Raise InputRefused if a file of that size is too large."""
    if size > MAX_BYTES:
        raise InputRefused(f"is larger than the limit of {MAX_BYTES // 10**9} GB: divide it into smaller files")


def check_pages(count: int) -> None:
    """Raise InputRefused if a file has no pages, or too many."""
    if count < 1:
        raise InputRefused("has no pages: export or scan it again")
    if count > MAX_PAGES:
        raise InputRefused(f"has more pages than the limit of {MAX_PAGES:,}: divide it into smaller files")


def too_many_pixels() -> InputRefused:
    """Return the refusal of an image that is too large."""
    return InputRefused(
        f"has an image above the limit of {MAX_IMAGE_PIXELS // 10**6} megapixels: scan or save it at a lower resolution"
    )
