"""Counts and long lists of names, as a person would say them."""

from collections.abc import Sequence


def counted(count: int, noun: str) -> str:
    """`1 round` or `1,200 rounds`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def say_some(names: Sequence[str], most: int = 5, out_of: int = 0) -> str:
    """`North, East and 3 more`. `out_of` is how many there are, if `names` has only the first of them."""
    rest = max(len(names), out_of) - len(names[:most])
    return ", ".join(names[:most]) + (f" and {rest:,} more" if rest else "")
