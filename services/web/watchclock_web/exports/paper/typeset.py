"""Text becomes lines, and a line becomes runs of one font and one direction, from left to right.

fpdf can do this itself, but it measures the line afresh at each character, which is too slow for a long
report, and it drops a character that no font has.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from fpdf.bidi import BidiParagraph

from .fonts import Font, Fonts

MM_PER_POINT = 25.4 / 72

_JOINERS = "\u200c\u200d"
_DIRECTION_MARKS = "\u061c\u200e\u200f\u2066\u2067\u2068\u2069"
_INVISIBLE = re.compile("[\u00ad\u200b\u2060\ufeff\ufe00-\ufe0f]")
_HAN_AND_KANA = "\u3041-\u30ff\u3400-\u9fff"
_UNBREAKABLE = re.compile(f"[{_HAN_AND_KANA}][、。，）」”.,:]* ?|[^ {_HAN_AND_KANA}]+ ?| ")
_VIRAMA = 9

Colour = tuple[int, int, int]


class Style(NamedTuple):
    points: float
    colour: Colour
    bold: bool = False

    @property
    def em(self) -> float:
        return self.points * MM_PER_POINT

    @property
    def leading(self) -> float:
        return self.em * 1.42


class Run(NamedTuple):
    """`width` is in ems."""

    text: str
    font: Font
    width: float
    shaped: bool = False
    backwards: bool = False


class Line(NamedTuple):
    runs: list[Run]
    style: Style

    @property
    def width(self) -> float:
        return sum(run.width for run in self.runs) * self.style.em


class Typesetter:
    def __init__(self, fonts: Fonts) -> None:
        self._fonts = fonts
        self._widths: dict[tuple[str, bool], float] = {}
        self._lines: dict[tuple[str, Style, float], list[Line]] = {}

    def legible(self, text: str) -> str:
        """A character that cannot be drawn is spelled out by its number, so that none goes missing."""
        text = " ".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())
        # Noto Sans has no minus sign, and a dash spares the report a whole font for that one character.
        text = text.replace("−", "–")
        spelled = {ord(char): f"[U+{ord(char):04X}]" for char in set(text) if not self._drawable(char)}
        return text.translate(spelled) if spelled else text

    def lines(self, text: str, style: Style, width: float) -> list[Line]:
        """At least one line, and none wider than `width` millimetres."""
        key = (text, style, width)
        if key not in self._lines:
            text = self.legible(text)
            levels = _levels(text)
            self._lines[key] = [
                Line(self._runs(text[start:end].rstrip(" "), levels[start:end], style.bold), style)
                for start, end in self._breaks(text, style.bold, width / style.em)
            ]
        return self._lines[key]

    def _drawable(self, char: str) -> bool:
        if char in _JOINERS or char in _DIRECTION_MARKS:
            return True
        return char.isprintable() and self._fonts.find(char) is not None

    def _breaks(self, text: str, bold: bool, room: float) -> Iterator[tuple[int, int]]:
        start = end = 0
        used = 0.0
        for word in _UNBREAKABLE.findall(text):
            fits = self._width(word.rstrip(" "), bold) <= room
            for piece in [word] if fits else _clusters(word):
                if end > start and piece != " " and used + self._width(piece.rstrip(" "), bold) > room:
                    yield start, end
                    start, used = end, 0.0
                end += len(piece)
                used += self._width(piece, bold)
        yield start, end

    def _width(self, text: str, bold: bool) -> float:
        if (text, bold) not in self._widths:
            self._widths[text, bold] = sum(run.width for run in self._runs(text, [0] * len(text), bold))
        return self._widths[text, bold]

    def _runs(self, text: str, levels: list[int], bold: bool) -> list[Run]:
        font = self._fonts.base(bold)
        if text.isascii() and not any(levels):
            return [Run(text, font, font.plain_width(text))]
        placed = []
        for char, level in zip(text, levels, strict=False):
            if char not in _DIRECTION_MARKS:
                font = self._font_for(char, font, bold)
                placed.append((font, level, char))
        runs = [
            (level, self._run("".join(char for _, _, char in group), font, level % 2 == 1))
            for (font, level), group in groupby(placed, key=lambda each: each[:2])
        ]
        return _left_to_right(runs)

    def _font_for(self, char: str, previous: Font, bold: bool) -> Font:
        """Marks and punctuation stay with their letters, since shaping stops at a change of font."""
        if char in _JOINERS:
            return previous
        clings = _is_mark(char) or (previous in self._fonts.scripts and (char == " " or not char.isascii()))
        if clings and previous.has(char):
            return previous
        return self._fonts.find(char, bold) or previous

    def _run(self, text: str, font: Font, backwards: bool) -> Run:
        shaped = backwards or font in self._fonts.scripts or any(map(_is_mark, set(text)))
        return Run(
            text, font, font.shaped_width(text) if shaped else font.plain_width(text), shaped, backwards
        )


def _is_mark(char: str) -> bool:
    return char in _JOINERS or unicodedata.category(char).startswith("M")


def _clusters(word: str) -> list[str]:
    """Where a word that is too long may be cut: not before a mark, and not inside a conjunct."""
    clusters: list[str] = []
    for char in word:
        if clusters and (_is_mark(char) or unicodedata.combining(clusters[-1][-1]) == _VIRAMA):
            clusters[-1] += char
        else:
            clusters.append(char)
    return clusters


def _levels(text: str) -> list[int]:
    """Each character's level by the Unicode bidirectional algorithm. Odd ones run right to left."""
    if not any(unicodedata.bidirectional(char) in ("R", "AL") for char in set(text)):
        return [0] * len(text)
    resolved = {each.character_index: each.embedding_level for each in BidiParagraph(text).get_characters()}
    levels = [0]
    for index in range(len(text)):
        # The algorithm leaves joiners out; they belong with the letter before.
        levels.append(resolved.get(index, levels[-1]))
    return levels[1:]


def _left_to_right(runs: list[tuple[int, Run]]) -> list[Run]:
    """Rule L2 of the bidirectional algorithm."""
    for floor in range(max((level for level, _ in runs), default=0), 0, -1):
        groups = [(turn, list(group)) for turn, group in groupby(runs, key=lambda each: each[0] >= floor)]
        runs = [each for turn, group in groups for each in (group[::-1] if turn else group)]
    return [run for _, run in runs]
