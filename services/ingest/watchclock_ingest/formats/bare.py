"""A device's test button often sends a request with nothing in it. That is a sign of life."""

from collections.abc import Callable
from functools import wraps

from watchclock_shared.errors import Refusal

from .body import inflate
from .model import Reading, Request

_BARE_BODIES = (b"", b"{}", b"[]", b"test")
_LONGEST = 64  # room for padding, or for compression's own header


def bare_is_sign_of_life(read: Callable[[Request], Reading]) -> Callable[[Request], Reading]:
    """The format reads it first, since a `[device.map]` may make an event even of `{}`."""

    @wraps(read)
    def read_or_accept(request: Request) -> Reading:
        try:
            return read(request)
        except Refusal:
            if _is_bare(request):
                return Reading()
            raise

    return read_or_accept


def _is_bare(request: Request) -> bool:
    """One with a query tried to say something, so it may be a press at a mistyped URL."""
    if request.query or len(request.body) > _LONGEST:
        return False
    return inflate(request.body).strip(b" \t\r\n\0").lower() in _BARE_BODIES
