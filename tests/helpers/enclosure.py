"""Runs a command in a network namespace that has only loopback, and records what it tries to reach.

Every address is routed to that loopback, where the packets are read. So no library or child process goes unseen.
"""

import ipaddress
import shutil
import socket
import struct
import subprocess
import sys
from pathlib import Path

UNSHARE = ["unshare", "--net", "--map-root-user"]
EVERY_PROTOCOL, IPV4, IPV6 = 0x0003, 0x0800, 0x86DD
SOL_PACKET, PACKET_STATISTICS = 263, 6
DNS = 53  # a resolver on loopback would pass the name on


def enclosed(log):
    """What to put before a command, or nothing where there is no right to make a namespace."""
    prefix = [*UNSHARE, sys.executable, __file__, str(log)]
    possible = shutil.which("unshare") and not subprocess.run([*prefix, "true"], capture_output=True).returncode
    return prefix if possible else []


def destination(protocol, packet):
    if protocol == IPV4:
        address, carried, rest = packet[16:20], packet[9], packet[4 * (packet[0] & 15) :]
    else:
        address, carried, rest = packet[24:40], packet[6], packet[40:]
    has_port = carried in (socket.IPPROTO_TCP, socket.IPPROTO_UDP)
    return ipaddress.ip_address(address), int.from_bytes(rest[2:4]) if has_port else 0


def main(log, *command):
    ip = shutil.which("ip") or "/usr/sbin/ip"
    subprocess.run([ip, "link", "set", "lo", "up"], check=True)
    for family in ("-4", "-6"):  # a kernel may lack the second
        subprocess.run([ip, family, "route", "add", "local", "default", "dev", "lo"], check=family == "-4")
    wire = socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(EVERY_PROTOCOL))
    wire.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 26)
    wire.settimeout(0.5)
    attempts, process = set(), subprocess.Popen(command)
    while True:
        ended = process.poll() is not None
        try:
            packet, (_, protocol, *_) = wire.recvfrom(64)
        except TimeoutError:
            if ended:
                break
            continue
        if protocol in (IPV4, IPV6):
            address, port = destination(protocol, packet)
            if not address.is_loopback or port == DNS:
                attempts.add(f"{address} port {port}")
    if missed := struct.unpack("II", wire.getsockopt(SOL_PACKET, PACKET_STATISTICS, 8))[1]:
        attempts.add(f"{missed} packets went by unread")
    Path(log).write_text("".join(f"{attempt}\n" for attempt in sorted(attempts)))
    return process.returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
