"""Fences that keep text of one direction from pulling the words of another out of order."""

import re
import unicodedata

_ISOLATE = "\u2068"
_END_ISOLATE = "\u2069"
_ANY_ISOLATE = re.compile("[\u2066-\u2069]")
_RIGHT_TO_LEFT_CLASSES = ("R", "AL", "AN")


def fenced(text: str) -> str:
    # It adds, where an f-string would turn `Markup` into plain text.
    return _ISOLATE + text + _END_ISOLATE if text else text


def has_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(char) in _RIGHT_TO_LEFT_CLASSES for char in text)


def without_isolates(text: str) -> str:
    return _ANY_ISOLATE.sub("", text)
