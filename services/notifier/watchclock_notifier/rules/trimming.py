"""What a push gives up, and in which order, when it is too long for a service."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

_CUT = "..."  # not the one-character ellipsis, which the alphabet of text messages lacks
_SHORTEST_TITLE = 40
_SHORTEST_BODY = 12


class Parts(NamedTuple):
    title: str
    body: str
    link: str | None
    label: str | None  # the word before the link


Fits = Callable[[Parts], bool]


def trim(parts: Parts, fits: Fits) -> Parts:
    """Shortens a push until it fits.

    The end of the body goes first, then the link's label, then the middle of a long title. The link goes only
    if it would leave no room to say what has happened and where.
    """
    if shorter := _with_less_body(parts, fits):
        return shorter
    if parts.link:
        bare = parts._replace(body="", label=None)
        if shorter := _with_less_title(bare, _SHORTEST_TITLE, fits):
            return shorter
        return trim(parts._replace(link=None), fits)
    # Apprise sends nothing that has no body.
    least = parts._replace(body=_without_end(parts.body, _SHORTEST_BODY))
    return _with_less_title(least, _SHORTEST_BODY, fits) or least


def without_middle(title: str, length: int) -> str:
    """Cuts the middle out of a title, since it starts with the site and ends with the place."""
    if len(title) <= length:
        return title
    kept = max(length - len(_CUT), 0)
    if not kept:
        return title[:length]
    head = kept // 2
    return title[:head] + _CUT + title[head - kept :]


def _without_end(body: str, length: int) -> str:
    return body if len(body) <= length else body[: length - len(_CUT)] + _CUT


def _with_less_body(parts: Parts, fits: Fits) -> Parts | None:
    def cut_to(length: int) -> Parts:
        return parts._replace(body=_without_end(parts.body, length))

    return _longest(cut_to, len(parts.body), _SHORTEST_BODY, fits)


def _with_less_title(parts: Parts, shortest: int, fits: Fits) -> Parts | None:
    def cut_to(length: int) -> Parts:
        return parts._replace(title=without_middle(parts.title, length))

    return _longest(cut_to, len(parts.title), shortest, fits)


def _longest(cut_to: Callable[[int], Parts], whole: int, shortest: int, fits: Fits) -> Parts | None:
    """Searches for the longest cut that fits, since escaping makes text longer by no fixed amount."""
    if fits(cut_to(whole)):
        return cut_to(whole)
    lengths = range(whole - 1, shortest - 1, -1)
    first = bisect_left(lengths, True, key=lambda length: fits(cut_to(length)))
    return cut_to(lengths[first]) if first < len(lengths) else None
