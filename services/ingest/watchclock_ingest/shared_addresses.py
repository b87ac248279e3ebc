"""Addresses that many callers may have in common, and which so say nothing of who is calling."""

import sys
from collections.abc import Iterable, Mapping
from functools import cache
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from pathlib import Path

Address = IPv4Address | IPv6Address
_THIS_COMPUTER = (ip_address("127.0.0.1"), ip_address("::1"))
_DOCKER_DESKTOP = ip_network("192.168.65.0/24")
_PROXY_HEADERS = {"forwarded", "via", "x-forwarded-for", "x-forwarded-proto", "x-real-ip"}
_PROXY_KEYS = [f"HTTP_{name.upper().replace('-', '_')}" for name in _PROXY_HEADERS]


def parse_address(text: str) -> Address | None:
    """None for a host name. A port that listens on IPv6 spells IPv4 callers its own way, which is undone."""
    try:
        address = ip_address(text)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def is_shared(address: Address) -> bool:
    """Every program on this computer has one address, and so has all that Docker or a router relays."""
    return address in _THIS_COMPUTER or address in _DOCKER_DESKTOP or address in _gateways()


def came_through_proxy(header_names: Iterable[str]) -> bool:
    return any(name.lower() in _PROXY_HEADERS for name in header_names)


def has_proxy_headers(environ: Mapping[str, object]) -> bool:
    """The same for a parsed request. Every event is asked this, so it does not list all the headers."""
    return not environ.keys().isdisjoint(_PROXY_KEYS)


@cache
def _gateways() -> set[Address]:
    """Only Linux has this table, but every container runs on Linux."""
    try:
        routes = Path("/proc/net/route").read_text().splitlines()[1:]
    except OSError:
        return set()
    return {IPv4Address(int(route.split()[2], 16).to_bytes(4, sys.byteorder)) for route in routes}
