"""Addresses to listen on, and URLs made safe to show."""

import contextlib
import ipaddress
import re
import socket

from turnhall.errors import InputError

DEFAULT_HTTP = "127.0.0.1:8080"
DEFAULT_GRPC = "127.0.0.1:50051"
DEFAULT_REFEREE = "127.0.0.1:50052"
DEFAULT_WORKER_PORT = "0.0.0.0:50053"
# Each host that means "every interface", and where this machine reaches what listens there.
EVERY_INTERFACE = {"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}

_SECRETS = re.compile(r"(?<=://)[^\s/@]*:\S*@|(?<=password=)[^\s&]+")


def bind(address: str) -> socket.socket:
    """Listen on HOST:PORT. With no host it is loopback, and port 0 is any free one."""
    host, _, port = address.rpartition(":")
    if not (port.isascii() and port.isdigit() and len(port) < 6 and int(port) < 2**16):
        raise InputError(f'"{address}" is no address to listen on. Write HOST:PORT.')
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]") or "127.0.0.1", int(port)), family=family)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(f"can't listen on {address}: {cause}.") from None


def address_of(bound: socket.socket) -> str:
    host, port = bound.getsockname()[:2]
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def free_address(address: str) -> str:
    """The same in numbers, once it has proved free. For gRPC, which binds by itself."""
    with bind(address) as bound:
        return address_of(bound)


def is_loopback(numeric_address: str) -> bool:
    return ipaddress.ip_address(numeric_address.rpartition(":")[0].strip("[]")).is_loopback


def outward_host() -> str:
    """This machine's IPv4 address on its default route, or else on any network. "" with none."""
    import psutil

    routed = []
    with contextlib.suppress(OSError), open("/proc/net/route", encoding="utf-8") as table:
        routed = [row[0] for row in map(str.split, table) if row[1:2] == ["00000000"]]
    is_up = {name: stats.isup for name, stats in psutil.net_if_stats().items()}
    found = [
        (name not in routed, each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if each.family == socket.AF_INET and is_up.get(name)
        if not each.address.startswith(("127.", "169.254."))
    ]
    return min(found, key=lambda pair: pair[0])[1] if found else ""


def without_secrets(text: str) -> str:
    """For text that a library wrote, which may quote a URL whole."""
    return _SECRETS.sub("", text)


def client_of(address: str) -> str:
    """One IPv6 subscriber has a whole /64 to choose from."""
    try:
        parsed = ipaddress.IPv6Address(address)
    except ValueError:
        return address
    return str(parsed.ipv4_mapped or ipaddress.IPv6Network((int(parsed), 64), strict=False))
