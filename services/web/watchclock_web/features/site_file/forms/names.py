"""Reads names that were typed or pasted."""

from watchclock_shared.vocabulary import fold

from .pickers import Mistyped

LONGEST_NAME = 200
MOST_NAMES = 1000  # as many as a route can have


def read_name(text: str) -> str:
    name = " ".join(text.split())
    if not name:
        raise Mistyped("Type a name.")
    if len(name) > LONGEST_NAME:
        raise Mistyped(f"A name has at most {LONGEST_NAME} characters, and “{name[:30]}…” has {len(name)}.")
    return name


def read_names(text: str, noun: str) -> list[str]:
    """One on each line."""
    lines = [line for line in text.removeprefix("\ufeff").splitlines() if line.strip()]
    if len(lines) > MOST_NAMES:
        raise Mistyped(f"That is {len(lines):,} names. Add at most {MOST_NAMES:,} at a time.")
    names: dict[str, str] = {}
    for name in map(read_name, lines):
        if fold(name) in names:
            raise Mistyped(f"“{name}” is in the list twice. Give each {noun} a name of its own.")
        names[fold(name)] = name
    return list(names.values())
