"""Puts a name, or anything else that a user typed, into a sentence."""

import re

from .direction import fenced, has_right_to_left, without_isolates
from .english import ENGLISH
from .language import later, say, spoken

BY_LINK = later("{name} (by link)")
SHARED_LOGIN = later("{name} (shared login)")
NAMED_BY_A_DEVICE = later("{name} (named by a device)")
BADGE = later("Badge {name}")
_STAND_INS = {
    english: re.compile(re.escape(english).replace(r"\{name\}", "([…#].*)" if english is BADGE else "(.+)"))
    for english in (BY_LINK, SHARED_LOGIN, NAMED_BY_A_DEVICE, BADGE)
}
"""The names that Watchclock makes for someone whose own it does not know. They are stored in English."""


def as_read(name: str) -> str:
    """The name as it was stored, with only Watchclock's own part of it in the reader's language."""
    if spoken() != ENGLISH:
        for english, pattern in _STAND_INS.items():
            if found := pattern.fullmatch(name):
                return say(english, name=found[1])
    return name


def isolated(text: str) -> str:
    """Fences off what a user typed, since right-to-left text would pull the words beside it out of order."""
    text = as_read(text)
    if text.isascii():
        return text
    # A fence mark of the user's own could close ours early.
    text = without_isolates(text)
    return fenced(text) if has_right_to_left(text) else text
