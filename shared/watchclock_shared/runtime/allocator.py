"""Makes the C library hand large blocks of memory back when they are freed."""

import sys
from functools import cache

_M_MMAP_THRESHOLD = -3  # from glibc's malloc.h
_LARGE_BLOCK = 2**20


@cache
def return_large_blocks() -> None:
    """Has glibc hand large blocks back when they are freed.

    Left alone it keeps them for reuse, and blocks of differing sizes fit each other's holes badly, which
    added 60 MiB to a burst of pictures.
    """
    if sys.platform == "linux":
        import ctypes  # only now, since most sites never need it and it costs memory

        if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
            mallopt(_M_MMAP_THRESHOLD, _LARGE_BLOCK)
