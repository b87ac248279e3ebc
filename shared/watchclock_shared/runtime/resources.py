"""What a process may hold: a port, its share of file descriptors, and memory that it has freed."""

import ctypes
import errno
import resource
from functools import cache

from watchclock_shared.errors import Refusal

# It is a common limit. We stay within it even where more are allowed, since the MQTT client waits with
# select(), which fails on a descriptor with a higher number.
_DESCRIPTORS = 1024

_M_ARENA_MAX = -8
_M_MMAP_THRESHOLD = -3  # from glibc's malloc.h
_LARGE_BLOCK = 2**20


def cannot_listen(error: OSError, host: str, port: int, option: str) -> Refusal:
    if error.errno == errno.EADDRINUSE:
        return Refusal(f"Port {port} is in use; free it, or choose another with {option}")
    return Refusal(f"Cannot listen on {host}:{port}: {error.strerror}; check --host and {option}")


@cache
def connections_for_a_port() -> int:
    """How many one port may hold.

    Two may be open, and the last quarter is for databases, probes and pushes.
    """
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if allowed == resource.RLIM_INFINITY or allowed >= _DESCRIPTORS:
        allowed = _DESCRIPTORS
    else:
        # macOS starts a process with 256, and lets it ask for more.
        allowed = _DESCRIPTORS if ceiling == resource.RLIM_INFINITY else min(ceiling, _DESCRIPTORS)
        resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, ceiling))
    return allowed * 3 // 8


@cache
def return_large_blocks() -> None:
    """Has glibc hand large blocks back when they are freed.

    Left alone it keeps them for reuse, and blocks of differing sizes fit each other's holes badly, which
    added 60 MiB to a burst of pictures.
    """
    _glibc("mallopt", _M_MMAP_THRESHOLD, _LARGE_BLOCK)


def use_one_heap() -> None:
    """Has all threads share a heap. Only one runs Python at a time, so a heap for each only wastes memory."""
    _glibc("mallopt", _M_ARENA_MAX, 1)


def return_free_memory() -> None:
    """Hands back the pages that have been freed, as after a start or a long report."""
    _glibc("malloc_trim", 0)


def _glibc(function: str, *arguments: int) -> None:
    """Calls a function that only glibc has, and does nothing with any other C library."""
    if found := getattr(ctypes.CDLL(None), function, None):
        found(*arguments)
