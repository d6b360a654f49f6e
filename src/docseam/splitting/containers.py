"""Lists the files in a ZIP archive, an e-mail or an Outlook message. Each library is loaded when it is first needed."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple

from docseam.errors import InputRefused, Locked

HEAD_BYTES = 65536
MAIL_BYTES = 500 * 10**6  # a message is parsed in memory
_HEADERS = re.compile(rb"(?:\xef\xbb\xbf)?(?:From [^\n]*\n)?((?:[!-9;-~]+:[^\n]*\n(?:[ \t][^\n]*\n)*+)++)")
_SENDER = re.compile(rb"(?im)^(?:from|received|message-id|mime-version|subject):")
_SIGNATURES = ("application/pkcs7-signature", "application/x-pkcs7-signature", "application/pgp-signature")


class Packed(NamedTuple):
    """A file as its container lists it."""

    name: str
    size: int
    open: Callable[[], IO[bytes]]  # raises InputRefused if the content cannot be had


Reader = Callable[[Path, str | None, ExitStack], Iterator[Packed]]


def reader_for(head: bytes) -> Reader | None:
    """Return what lists the files in a container that starts with these bytes, or None if it is no container."""
    if head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _in_zip
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return _in_outlook_message
    if (headers := _HEADERS.match(head)) and _SENDER.search(headers[1]):
        return _in_mailbox if head.startswith(b"From ") else _in_mail
    return None


def _in_zip(path: Path, password: str | None, stack: ExitStack) -> Iterator[Packed]:
    import zipfile

    archive = stack.enter_context(zipfile.ZipFile(path))
    names = set(archive.namelist())
    if "[Content_Types].xml" in names or ("mimetype" in names and names & {"content.xml", "META-INF/container.xml"}):
        raise InputRefused("is not a PDF but an office document: save it as PDF")

    def content(info: zipfile.ZipInfo) -> IO[bytes]:
        try:
            return archive.open(info, pwd=password.encode() if password else None)
        except NotImplementedError:
            raise InputRefused("is packed or encrypted in a way that cannot be read: unpack it yourself") from None
        except RuntimeError:
            wrong = ", and the one given is wrong" if password else ""
            raise Locked(f"needs a password{wrong}: give it with --password-file FILE, or unpack it") from None

    for info in archive.infolist():
        if not info.filename.endswith(("/", "\\")):
            yield Packed(info.filename, info.file_size, partial(content, info))


def _in_mail(path: Path, password: str | None, stack: ExitStack) -> Iterator[Packed]:
    import email.policy

    _check_mail_size(path)
    content = path.read_bytes().removeprefix(b"\xef\xbb\xbf")
    yield from _attached(email.message_from_bytes(content, policy=email.policy.default))


def _in_mailbox(path: Path, password: str | None, stack: ExitStack) -> Iterator[Packed]:
    """Some programs save even a single message in this form."""
    import mailbox

    _check_mail_size(path)
    box = mailbox.mbox(path, create=False)
    stack.callback(box.close)
    if len(box) == 1:
        yield from _in_mail(path, password, stack)
    else:
        yield from (_held(f"message {number}.eml", box.get_bytes(key)) for number, key in enumerate(box.keys(), 1))


def _attached(part: Any) -> Iterator[Packed]:
    """Every part of a message but its own text and signature."""
    import email.errors
    import mimetypes

    kind, name = part.get_content_type(), part.get_filename()
    if kind.startswith("multipart/"):
        for inner in part.iter_parts():
            yield from _attached(inner)
        unended = (email.errors.CloseBoundaryNotFoundDefect, email.errors.StartBoundaryNotFoundDefect)
        if any(isinstance(defect, unended) for defect in part.defects):
            yield _absent("the rest", "is missing, since the e-mail is cut short: save or fetch it again")
    elif part.is_multipart():
        if kind in ("message/rfc822", "message/global"):
            yield _held(name or "forwarded.eml", _forwarded(part))
    elif kind not in _SIGNATURES and (name or part.is_attachment() or not kind.startswith("text/")):
        yield _held(name or f"attachment{mimetypes.guess_extension(kind) or ''}", part.get_payload(decode=True))


def _forwarded(part: Any) -> bytes:
    import base64

    content = part.get_payload(0).as_bytes()
    # The standard forbids base64 here, so the parser leaves it, but many programs write it.
    return base64.b64decode(content) if str(part.get("content-transfer-encoding")).lower() == "base64" else content


def _in_outlook_message(path: Path, password: str | None, stack: ExitStack) -> Iterator[Packed]:
    import extract_msg
    from extract_msg.enums import ErrorBehavior

    _check_mail_size(path)
    try:
        message = extract_msg.openMsg(path.read_bytes(), errorBehavior=ErrorBehavior.SUPPRESS_ALL)
    except extract_msg.exceptions.InvalidFileFormatError:
        raise InputRefused("is not a PDF but an office document, or a damaged message: save it as PDF") from None
    for attachment in stack.enter_context(message).attachments:
        name, data = attachment.name or "attachment", attachment.data
        if isinstance(data, extract_msg.MSGFile):
            yield _held(f"{name.removesuffix('.msg')}.msg", data.exportBytes(allowBadEmbed=True))
        elif isinstance(data, bytes):
            yield _held(name, data)
        else:
            yield _absent(name, "is only a link or an embedded object: save the file itself, and give that")


def _check_mail_size(path: Path) -> None:
    if path.stat().st_size > MAIL_BYTES:
        raise InputRefused(f"is an e-mail above the limit of {MAIL_BYTES // 10**6} MB: save its files, and give those")


def _held(name: str, content: bytes) -> Packed:
    return Packed(name, len(content), partial(io.BytesIO, content))


def _absent(name: str, cause: str) -> Packed:
    def refuse() -> IO[bytes]:
        raise InputRefused(cause)

    return Packed(name, 0, refuse)
