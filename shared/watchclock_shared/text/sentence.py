"""Puts whole clauses together, with the punctuation of the reader's language."""

from collections.abc import Iterable
from functools import reduce

from .language import in_a_gap, say, say_as


def as_a_start(words: str) -> str:
    """Those words with a capital first letter, and the rest as they are."""
    return words[:1].upper() + words[1:]


def with_stop(words: str) -> str:
    return say("{sentence}.", sentence=words)


def as_sentence(clause: str) -> str:
    return with_stop(as_a_start(clause))


def commas(*parts: str | None) -> str:
    """`done, late`. Parts that are empty are left out."""
    return _joined(say_as("between phrases", ", "), parts)


def semicolons(*clauses: str | None) -> str:
    return _joined(say_as("between clauses", "; "), clauses)


def headed(heading: str, rest: str) -> str:
    return say("{heading}: {rest}", heading=heading, rest=rest)


def with_aside(words: str, aside: str | None) -> str:
    return say("{words} ({aside})", words=words, aside=aside) if aside else words


def quoted(words: str) -> str:
    return say("“{words}”", words=words)


def spaced(*sentences: str | None) -> str:
    return _joined(" ", sentences)


def _joined(separator: str, parts: Iterable[str | None]) -> str:
    # It adds, where `join` would turn `Markup` into plain text.
    return reduce(
        lambda first, rest: first + separator + rest, [in_a_gap(each) for each in parts if each] or [""]
    )
