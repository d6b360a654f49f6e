"""Unpacks a container and those inside it, within limits. Members lie under their numbers, never their names."""

import errno
import re
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path

from docseam.errors import InputRefused
from docseam.runtime.files import is_litter, legible
from docseam.runtime.processes import beat
from docseam.runtime.workers import BYTES_A_PAGE
from docseam.splitting.containers import HEAD_BYTES, Packed, reader_for

MAX_DEPTH = 5
MAX_FILES = 10_000
MAX_BYTES = 4 * 10**9
WHOLE = "whole"  # appears beside the members once all are written
_YOURSELF = "unpack it yourself, and give the folder"


class _PastLimit(InputRefused):
    """Refuses the outermost container, wherever it is met."""


def is_container(path: Path) -> bool:
    """Return whether a file is a ZIP archive or an e-mail, going by its first bytes."""
    if not path.is_file():  # opening a pipe would wait for ever
        return False
    with path.open("rb") as file:
        return reader_for(file.read(HEAD_BYTES)) is not None


def unpack(path: Path, folder: Path, password: str | None) -> list[tuple[str, InputRefused | None]]:
    """Write the members to `folder`/0, 1 and so on. Return each one's name, and why it is absent if it is.

    All members are listed before the first is written, so that a container past a limit is refused quickly.
    """
    with ExitStack() as stack:
        listed = list(_Listing(folder, password, stack).members(path, 1))
        members = [(name, _written(packed, folder / str(number))) for number, (name, packed) in enumerate(listed)]
    (folder / WHOLE).touch()
    return members


class _Listing:
    def __init__(self, folder: Path, password: str | None, stack: ExitStack) -> None:
        self._folder, self._password, self._stack = folder, password, stack
        self._files = self._bytes = 0
        self._numbers = count()

    def members(self, path: Path, depth: int) -> Iterator[tuple[str, Packed | InputRefused]]:
        """Yield each member's name, with the member or the cause of its refusal."""
        with path.open("rb") as file:
            reader = reader_for(file.read(HEAD_BYTES))
        with _refusing_damage():
            listed = (
                [one for one in reader(path, self._password, self._stack) if not _litter(one.name)] if reader else []
            )
        if not listed:
            raise InputRefused("holds no files, and an e-mail's own text is not split: print it to PDF if it matters")
        self._charge(listed)
        uses: Counter[str] = Counter()
        for packed in listed:
            name = _shown(packed.name, uses)
            try:
                if inner := self._inner_container(packed, depth):
                    yield from [(f"{name}/{below}", member) for below, member in self.members(inner, depth + 1)]
                else:
                    yield name, packed
            except _PastLimit:
                raise
            except InputRefused as error:
                yield name, error

    def _charge(self, listed: list[Packed]) -> None:
        self._files, self._bytes = self._files + len(listed), self._bytes + sum(packed.size for packed in listed)
        if self._files > MAX_FILES:
            raise _PastLimit(f"holds more files than the limit of {MAX_FILES:,}: {_YOURSELF}")
        if self._bytes > MAX_BYTES:
            raise _PastLimit(f"unpacks to more than the limit of {MAX_BYTES // 10**9} GB: {_YOURSELF}")

    def _inner_container(self, packed: Packed, depth: int) -> Path | None:
        beat()
        with _refusing_damage(), packed.open() as content:
            if not reader_for(content.read(HEAD_BYTES)):
                return None
        if depth == MAX_DEPTH:
            raise InputRefused(f"lies deeper than the limit of {MAX_DEPTH} containers inside each other: {_YOURSELF}")
        _copy(packed, path := self._folder / f"container-{next(self._numbers)}")
        return path


def _written(packed: Packed | InputRefused, path: Path) -> InputRefused | None:
    if isinstance(packed, InputRefused):
        return packed
    try:
        _copy(packed, path)
    except InputRefused as error:
        return error
    return None


def _copy(packed: Packed, path: Path) -> None:
    beat(pages=packed.size // BYTES_A_PAGE)
    with _refusing_damage(), packed.open() as content, path.open("wb") as file:
        shutil.copyfileobj(content, file)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except InputRefused, MemoryError:
        raise
    except Exception as error:  # each format's library has errors of its own, OSError among them
        if getattr(error, "errno", None) not in (None, errno.EINVAL):
            raise
        raise InputRefused("is damaged or cut short, and cannot be unpacked: download or save it again") from error


def _litter(name: str) -> bool:
    return any(is_litter(step) for step in re.split(r"[/\\]", name) if step.strip("."))


def _shown(name: str, uses: Counter[str]) -> str:
    """Return the name in one line, with a number if the container has had it before."""
    name = re.sub(r"[\x00-\x1f\x7f]", " ", legible(name)).replace("\\", "/").strip("/ ")[-300:] or "unnamed"
    uses[name] += 1
    if uses[name] == 1:
        return name
    return _shown(re.sub(r"(\.\w{1,5})?$", rf" ({uses[name]})\1", name, count=1), uses)
