"""Tells whose process is at the other end of a connection on loopback, which every user of a machine can reach."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address
from pathlib import Path
from typing import NamedTuple

SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))  # only Linux has them
ROOT = 0
End = tuple[IPv4Address | IPv6Address, int]


class _Socket(NamedTuple):
    near: End
    far: End
    user: int | None  # none once it is closed


def is_other_user(client: tuple[str, int], server: tuple[str, int]) -> bool:
    """Return whether a connection may come from a user other than this process's or root."""
    theirs, ours = (_end(host, port) for host, port in (client, server))
    listening = connected = False
    for found in _sockets_at(ours[1]):
        if (found.near, found.far) == (theirs, ours):
            return found.user not in (ROOT, os.getuid())
        listening, connected = True, connected or (found.near, found.far) == (ours, theirs)
    # A client that the tables lack has hung up, or is not a process of this system, as with Windows beside WSL.
    return listening and not connected


def _sockets_at(port: int) -> Iterator[_Socket]:
    """Those with this port at either end."""
    for table in SOCKET_TABLES:
        with suppress(FileNotFoundError), table.open(encoding="ascii") as rows:
            for row in rows:
                if f":{port:04X} " in row:
                    _, near, far, _, _, _, _, user, _, inode, *_ = row.split()
                    yield _Socket(_listed_end(near), _listed_end(far), int(user) if inode != "0" else None)


def _listed_end(text: str) -> End:
    """The tables give an address as 32-bit words in the processor's byte order."""
    host, _, port = text.partition(":")
    words = (int(host[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(host), 8))
    return _end(b"".join(words), int(port, 16))


def _end(host: str | bytes, port: int) -> End:
    address = ip_address(host)
    return getattr(address, "ipv4_mapped", None) or address, port
