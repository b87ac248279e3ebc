"""A language other than English: its catalogue, and Babel's numbers, dates and lists for it.

As a program, it prints what browsers need of the catalogues that it is given. That is how every phone gets
every language while the web service of an English site never loads Babel.
"""

import json
import logging
import sys
from datetime import date, datetime, time
from gettext import c2py
from pathlib import Path
from string import Formatter

from babel import Locale
from babel.dates import format_skeleton
from babel.lists import format_list
from babel.messages import Message
from babel.messages.pofile import read_po
from babel.numbers import format_decimal
from babel.units import format_unit

from .english import DateParts, Language, Unit

log = logging.getLogger("languages")
_SAID_IN_A_BROWSER = (".js", "patrol.html", "book/messages.py")


class Translation(Language):
    """What its catalogue lacks, marks as fuzzy, or gives with the wrong gaps, stays English."""

    def __init__(self, path: Path) -> None:
        self.code = path.stem
        self._locale = Locale.parse(path.stem.replace("-", "_"))
        self.is_right_to_left = self._locale.text_direction == "rtl"
        with path.open(encoding="utf-8-sig") as file:
            catalogue = read_po(file)
        self._form_for = c2py(catalogue.plural_expr)
        self._forms: dict[str, list[str]] = {}
        self._for_browsers: list[str] = []
        for message in catalogue:
            if not message.id or message.fuzzy or not all(_forms(message.string)):
                continue
            key = _key(_forms(message.id)[0], message.context)
            if mistake := mistake_in(message, catalogue.plural_expr):
                log.warning("%s: %r stays English, since its translation %s", path.name, key, mistake)
                continue
            self._forms[key] = _forms(message.string)
            if any(file.endswith(_SAID_IN_A_BROWSER) for file, _ in message.locations):
                self._for_browsers.append(key)

    def pattern(self, english: str, context: str | None) -> str:
        return self._forms.get(_key(english, context), [english])[0]

    def plural(self, one: str, several: str, count: int) -> str:
        forms = self._forms.get(one)
        return forms[self._form_for(count)] if forms else super().plural(one, several, count)

    def number(self, value: float, decimals: int = 0) -> str:
        if not decimals:
            return format_decimal(round(value), locale=self._locale)
        return format_decimal(value, f"#,##0.{'0' * decimals}", locale=self._locale)

    def date(self, day: date, parts: DateParts) -> str:
        return format_skeleton(parts, datetime.combine(day, time.min), locale=self._locale)

    def length_of_time(self, count: int, unit: Unit) -> str:
        return format_unit(count, f"duration-{unit}", "short", locale=self._locale)

    def listed(self, items: list[str]) -> str:
        return format_list(items, locale=self._locale)

    def for_browsers(self) -> dict[str, object]:
        """As words.js reads it. A page may run no formula, so it is told the form for each count."""
        return {
            "rtl": self.is_right_to_left,
            "formFor": "".join(str(self._form_for(count)) for count in range(200)),
            "forms": {key: self._forms[key] for key in self._for_browsers},
        }


def mistake_in(message: Message, plural_formula: str) -> str | None:
    """How a translation's gaps differ from those of its English, if they do."""
    english, forms = _forms(message.id), _forms(message.string)
    form_for = c2py(plural_formula)
    for number, form in enumerate(forms):
        wanted = _gaps(english[-1])
        try:
            found = _gaps(form)
        except ValueError:
            return "has a brace that is not closed"
        if message.pluralizable and sum(form_for(count) == number for count in range(200)) == 1:
            # A form that is for one number alone can say it in words, as Arabic does for two.
            wanted, found = wanted - {"{count}"}, found - {"{count}"}
        if found != wanted:
            return f"has the gaps {sorted(found)}, and the English has {sorted(wanted)}"
    if message.pluralizable and len(forms) <= max(map(form_for, range(200))):
        return "lacks a plural form"
    return None


def _gaps(pattern: str) -> set[str]:
    return {
        f"{{{name}{conversion or ''}{style}}}"
        for _, name, style, conversion in Formatter().parse(pattern)
        if name is not None
    }


def _forms(text: str | tuple[str, ...] | list[str] | None) -> list[str]:
    return list(text) if isinstance(text, tuple | list) else [text or ""]


def _key(english: str, context: str | None) -> str:
    return f"{context}\x04{english}" if context else english


if __name__ == "__main__":
    translations = map(Translation, map(Path, sys.argv[1:]))
    words = {each.code: each.for_browsers() for each in translations}
    sys.stdout.buffer.write(json.dumps(words, ensure_ascii=False).encode())
