"""Paths and fsspec URLs behind pathlib's interface. Nothing of fsspec is imported until a URL is given."""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from docseam.errors import DocseamError, UsageError, require_extra
from docseam.runtime.files import replacing

Named = str | os.PathLike[str]
_S3 = ("s3", "s3a")
_OBJECT_STORES = (*_S3, "gs", "gcs", "az", "abfs")
_UPLOADS_AT_ONCE = 8
_VERSION_KEYS = ("ETag", "etag", "md5Hash", "mtime", "modify", "created")


def locate(name: Named) -> Path:
    """Return a Path, or for a URL a UPath, which has the same methods."""
    if not (url := re.match(r"([a-z][a-z0-9+]+)://", str(name))):
        return Path(name)
    if url[1] == "file":
        return Path(str(name)[url.end() :])
    if fault := unaddressable(*str(name)[url.end() :].rstrip("/").split("/")[1:]):
        raise UsageError(f"{name} cannot be used: {fault}")
    require_extra("cluster", "upath")
    from upath import UPath

    options: dict[str, Any] = {"use_listings_cache": False} if url[1] in _OBJECT_STORES else {}  # others write too
    try:
        path: Any = UPath(name, **options)
        path.fs  # noqa: B018 - loads the protocol's package
    except (ImportError, ValueError, TypeError) as error:
        raise UsageError(f"{name} is not a URL that can be used here: {error}") from None
    return path


def unaddressable(*names: str) -> str:
    """Return why a URL with these names in it would lead to another object, or nothing if it would not."""
    for name in names:
        if name in ("", ".", "..") or "::" in name or "?versionId=" in name:
            return f"no URL can lead to the name {name!r}, so rename it"
    return ""


def is_remote(path: Path) -> bool:
    """Return whether a path is a URL."""
    return not isinstance(path, Path)


@contextmanager
def reaching(path: Path) -> Iterator[Any]:
    """Yield a URL's file system. Each has errors of its own, which come out as OSError."""
    try:
        yield getattr(path, "fs", None)
    except OSError, DocseamError, MemoryError:
        raise
    except Exception as error:
        if not is_remote(path):
            raise
        raise OSError(str(error)) from error


def version_of(path: Path) -> tuple[int, str]:
    """Return a file's size, and a mark that changes when it is written."""
    if not is_remote(path):
        status = path.stat()
        return status.st_size, str(status.st_mtime_ns)
    with reaching(path) as system:
        return _version(system.info(_key(path)))


def versions_in(folder: Path) -> dict[str, str]:
    """Return for each name in a small folder one string with its name and version."""
    try:
        with reaching(folder) as system:
            if system:
                listed = {info["name"].rpartition("/")[2]: _version(info) for info in system.ls(_key(folder), True)}
            else:
                listed = {path.name: version_of(path) for path in folder.iterdir()}
    except FileNotFoundError, NotADirectoryError:
        return {}
    return {name: f"{name} {size} {mark}" for name, (size, mark) in listed.items() if name}


def versions_of(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Return the same as `versions_in` for those of some paths below a folder that exist."""
    found = {}
    for name in names:
        with suppress(FileNotFoundError):
            found[name] = "{} {} {}".format(name, *version_of(folder / name))
    return found


def entries(folder: Path) -> Iterator[tuple[str, bool]]:
    """Yield each name in a folder of any size, in no order, and whether it is a folder."""
    with reaching(folder) as system:
        if not system:
            with os.scandir(folder) as found:
                for entry in found:  # a link that loops or leads nowhere must not raise
                    yield entry.name, os.path.isdir(entry) if entry.is_symlink() else entry.is_dir()  # noqa: PTH112
        elif system.protocol[0] in _S3:
            yield from _s3_entries(system, _key(folder))
        else:
            for info in system.ls(_key(folder), detail=True):
                yield info["name"].rstrip("/").rpartition("/")[2], info["type"] == "directory"


def read_whole(path: Path) -> bytes:
    """Return a small file's content."""
    with reaching(path) as system:
        return bytes(system.cat_file(_key(path))) if system else path.read_bytes()


def write_whole(path: Path, content: bytes) -> None:
    """Write all or nothing, on a disk and in an object store."""
    with reaching(path) as system:
        if system:
            _make_parent(path, system)
            system.pipe_file(_key(path), content)
        else:
            with replacing(path) as draft:
                draft.write_bytes(content)


def create(path: Path, content: bytes) -> None:
    """Write a small file, or raise FileExistsError. Of several who try at once, one succeeds."""
    with reaching(path) as system:
        if not system:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(exist_ok=False)
            try:
                path.write_bytes(content)
            except OSError:  # or a full disk would leave the name taken
                path.unlink()
                raise
        elif system.exists(_key(path)):  # not every server heeds the mode
            raise FileExistsError(path)
        else:
            _make_parent(path, system)
            system.pipe_file(_key(path), content, mode="create")


def move(file: Path, target: Path) -> None:
    """Move a local file to a path or a URL, making the folders on the way."""
    with reaching(target) as system:
        if system:
            _make_parent(target, system)
            system.put_file(str(file), _key(target))
            file.unlink()
        else:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(file, target)


def download(url: Path, target: Path) -> Path:
    """Copy a URL's file to `target`, and return that."""
    with reaching(url) as system:
        system.get_file(_key(url), str(target))
    return target


def upload(files: Sequence[Path], folder: Path, suffix: str = "") -> None:
    """Send files to a URL's folder, several at once where the file system can."""
    with reaching(folder) as system:
        for start in range(0, len(files), _UPLOADS_AT_ONCE):
            some = files[start : start + _UPLOADS_AT_ONCE]
            urls = [folder / f"{file.name}{suffix}" for file in some]
            _make_parent(urls[0], system)
            system.put(list(map(str, some)), list(map(_key, urls)))


def remove(path: Path) -> None:
    """Remove a file, if it is there. Unlike `rm`, `rm_file` does not take a name for a pattern."""
    try:
        with reaching(path) as system:
            system.rm_file(_key(path)) if system else path.unlink()
    except FileNotFoundError:
        pass


def _key(url: Any) -> str:
    return str(url.path)


def _version(info: dict[str, Any]) -> tuple[int, str]:
    return info["size"] or 0, next((str(info[key]).strip('"') for key in _VERSION_KEYS if info.get(key)), "")


def _make_parent(url: Any, system: Any) -> None:
    if url.protocol not in _OBJECT_STORES:  # there, it would create a bucket
        system.makedirs(url.parent.path, exist_ok=True)


def _s3_entries(system: Any, key: str) -> Iterator[tuple[str, bool]]:
    """A page at a time: `ls` would hold all of a million names."""
    bucket, _, prefix = f"{key.rstrip('/')}/".partition("/")
    query = {"Bucket": bucket, "Prefix": prefix, "Delimiter": "/"}
    while True:
        page = system.call_s3("list_objects_v2", **query)
        yield from ((found["Prefix"][len(prefix) : -1], True) for found in page.get("CommonPrefixes", ()))
        yield from ((found["Key"][len(prefix) :], False) for found in page.get("Contents", ()))
        if not page.get("IsTruncated"):
            return
        query["ContinuationToken"] = page["NextContinuationToken"]
