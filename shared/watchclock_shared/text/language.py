"""The reader's language, and `say`, which puts the English that is written in the code into it.

It is English unless someone has said otherwise with `speaking`. So whatever is stored, logged or given to a
program is English, and a site that uses no other language never loads a catalogue or Babel.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from .direction import fenced, has_right_to_left
from .english import ENGLISH, Language

FOLDER = Path(__file__).with_name("languages")
"""It has one catalogue for each other language, named by its code."""

K = TypeVar("K")
_spoken = ContextVar("language", default=ENGLISH)


def catalogues() -> list[Path]:
    return sorted(FOLDER.glob("*.po"))


@cache
def languages() -> dict[str, str]:
    """Each language's own name for itself, by its code. It reads only the head of each catalogue."""
    names = {ENGLISH: "English"}
    for path in catalogues():
        with path.open(encoding="utf-8", errors="replace") as file:
            named = re.search(r'"Language-Team: *([^<\\]*[^<\\ ])', file.read(4000))
        names[path.stem] = named[1] if named else path.stem
    return names


def known_language(tags: Iterable[str | None]) -> str | None:
    """The code of the first of those that we speak. `es-MX` and `ES` are both `es`."""
    codes = {code.lower().replace("_", "-"): code for code in languages()}
    for tag in filter(None, tags):
        whole = tag.strip().lower().replace("_", "-")
        if code := codes.get(whole) or codes.get(whole.partition("-")[0]):
            return code
    return None


def speak(code: str) -> None:
    """Sets the language of this thread or greenlet. One that it starts begins in English."""
    _spoken.set(code)


def spoken() -> str:
    return _spoken.get()


@contextmanager
def speaking(code: str) -> Iterator[None]:
    before = _spoken.set(code)
    try:
        yield
    finally:
        _spoken.reset(before)


def language() -> Language:
    return _loaded(_spoken.get())


@cache
def _loaded(code: str) -> Language:
    if code == ENGLISH or code not in languages():
        return Language()
    from .translation import Translation

    return Translation(FOLDER / f"{code}.po")


class Later(str):
    """English that was written before its reader was known. `say` puts it into his language."""

    english: str
    context: str | None = None
    values: Mapping[str, object]


def say(english: str, /, **values: object) -> str:
    """A whole sentence or label in the reader's language, with `values` in its named gaps.

    A whole number is taken for a count, and gets its separators. So pass an entry's number as text.
    """
    return filled(*translated(english, values))


def say_as(context: str, english: str, /, **values: object) -> str:
    """As `say`, for English that has several meanings. `context` tells the translator which is meant."""
    return filled(language().pattern(english, context), values)


def say_counted(one: str, several: str, count: int, /, **values: object) -> str:
    """As `say`, in the form that suits `count`, which also fills the gap of that name."""
    return filled(language().plural(one, several, count), {"count": count, **values})


def later(english: str, /, **values: object) -> Later:
    """Marks English for translation, in a table or a refusal. Until it is said, it is just that English."""
    with speaking(ENGLISH):
        text = Later(filled(english, values))
    text.english, text.values = english, values
    return text


def later_as(context: str, english: str, /) -> Later:
    text = later(english)
    text.context = context
    return text


def translated(english: str, values: Mapping[str, object]) -> tuple[str, Mapping[str, object]]:
    """The pattern in the reader's language, and all that goes into it."""
    if isinstance(english, Later):
        return language().pattern(english.english, english.context), {**english.values, **values}
    return language().pattern(english, None), values


def filled(pattern: str, values: Mapping[str, object]) -> str:
    """The pattern with those values in it. If one is `Markup` so is the result, and the rest is escaped."""
    if not values:
        return pattern
    gaps = {name: in_a_gap(value) for name, value in values.items()}
    markup: Any = next((each for each in gaps.values() if hasattr(each, "__html__")), None)
    return str(pattern).format(**gaps) if markup is None else cast(str, markup.escape(pattern).format(**gaps))


def in_a_gap(value: Any) -> str:
    """A value as it goes into a sentence."""
    reader = language()
    if isinstance(value, int):
        return reader.number(value)
    text = say(value) if isinstance(value, Later) else value if isinstance(value, str) else str(value)
    return fenced(text) if reader.is_right_to_left and not has_right_to_left(text) else text


class Labels(Mapping[K, str]):
    """A table of fixed words, each marked with `later`, that gives them in the reader's language."""

    def __init__(self, words: Mapping[K, str]) -> None:
        self._words = words

    def __getitem__(self, key: K) -> str:
        return say(self._words[key])

    def __iter__(self) -> Iterator[K]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)
