"""Counts and long lists of names, as a person would say them."""

from collections.abc import Iterable, Sequence

from .language import in_a_gap, language, say, say_counted
from .sentence import commas


def counted(count: int, noun: str) -> str:
    """`1 round` or `1,200 rounds`, for what is always English: Setup, the command and the log."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def say_number(value: float, decimals: int = 0) -> str:
    return language().number(value, decimals)


def say_out_of(part: int | str, whole: int | str) -> str:
    return say("{part} of {whole}", part=part, whole=whole)


def say_tally(count: int | str, label: str) -> str:
    """`3 missed`. The label does not agree with the count, so a language may well write "missed: 3"."""
    return say("{count} {label}", count=count, label=label.lower())


def say_list(names: Iterable[str]) -> str:
    return language().listed([in_a_gap(name) for name in names])


def say_some(names: Sequence[str], most: int = 5, out_of: int = 0) -> str:
    """`North, East and 3 more`. `out_of` is how many there are, if `names` has only the first of them."""
    rest = max(len(names), out_of) - len(names[:most])
    return and_more(commas(*names[:most]), rest) if rest else say_list(names)


def and_more(names: str, rest: int) -> str:
    return say_counted("{names} and {count} more", "{names} and {count} more", rest, names=names)
