"""Keeps what users typed from upsetting the sentence around it."""

import re
import unicodedata

_ISOLATE = "\u2068"
_END_ISOLATE = "\u2069"
_ANY_ISOLATE = re.compile("[\u2066-\u2069]")
_RIGHT_TO_LEFT_CLASSES = ("R", "AL", "AN")


def isolated(text: str) -> str:
    """Fences off what a user typed, since right-to-left text would pull the words beside it out of order."""
    if text.isascii():
        return text
    # A fence mark of the user's own could close ours early.
    text = without_isolates(text)
    if any(unicodedata.bidirectional(char) in _RIGHT_TO_LEFT_CLASSES for char in text):
        return f"{_ISOLATE}{text}{_END_ISOLATE}"
    return text


def without_isolates(text: str) -> str:
    return _ANY_ISOLATE.sub("", text)
