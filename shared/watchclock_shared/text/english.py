"""How English writes numbers, dates and lists. It needs no library, and is the model for other languages."""

from datetime import date
from typing import Literal

ENGLISH = "en"

Unit = Literal["second", "minute", "hour", "day"]
DateParts = Literal["E", "MMMd", "yMMMd", "MMMEd", "yMMMEd", "yyMMM", "yyMMMd", "yMMMM"]
"""Which parts of a date are wanted, as a skeleton of Unicode's. Each language has its own order for them."""

_ENGLISH_DATES: dict[DateParts, str] = {
    "E": "{0:%a}",
    "MMMd": "{0.day} {0:%b}",
    "yMMMd": "{0.day} {0:%b %Y}",
    "MMMEd": "{0:%a} {0.day} {0:%b}",
    "yMMMEd": "{0:%a} {0.day} {0:%b %Y}",
    "yyMMM": "{0:%b %y}",
    "yyMMMd": "{0.day} {0:%b %y}",
    "yMMMM": "{0:%B %Y}",
}
_ENGLISH_UNITS: dict[Unit, str] = {"second": "s", "minute": "min", "hour": "h", "day": "days"}


class Language:
    """English. Every other language is a `Translation`, which overrides all of this."""

    code = ENGLISH
    is_right_to_left = False

    def pattern(self, english: str, context: str | None) -> str:
        return english

    def plural(self, one: str, several: str, count: int) -> str:
        return one if count == 1 else several

    def number(self, value: float, decimals: int = 0) -> str:
        return f"{value:,.{decimals}f}"

    def date(self, day: date, parts: DateParts) -> str:
        return _ENGLISH_DATES[parts].format(day)

    def length_of_time(self, count: int, unit: Unit) -> str:
        return f"{count:,} {_ENGLISH_UNITS[unit]}"

    def listed(self, items: list[str]) -> str:
        return ", ".join(items)
