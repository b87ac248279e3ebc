"""A pseudo-language, in which whatever has gone through a catalogue has no Latin letter left.

It takes the place of Greek, so that Babel's dates and units have none either. Tests give names in Cyrillic.
"""

import re
from contextlib import contextmanager
from functools import cache
from html.parser import HTMLParser
from io import BytesIO
from string import ascii_lowercase
from unittest import mock

from babel.messages import Catalog
from babel.messages.pofile import read_po, write_po

from watchclock_shared.text import language

PSEUDO = "el"
_GREEK = "αβψδεφγηιξκλμνοπϑρστυωϖχϒζ"
_TO_GREEK = str.maketrans(ascii_lowercase + ascii_lowercase.upper(), _GREEK * 2)
_NAMES = "Watchclock|Asia/Singapore|CSV|PDF|JSON|English|Español"
_READ_OUT = {"aria-label", "title", "alt", "placeholder", "data-done", "data-confirm", "data-label"}


@cache
def catalogue(code):
    with (language.FOLDER / f"{code}.po").open("rb") as file:
        return read_po(file)


@contextmanager
def only_catalogues(folder, **contents):
    """Each is the bytes of a file, by its code."""
    for code, content in contents.items():
        (folder / f"{code}.po").write_bytes(content)
    with mock.patch.object(language, "FOLDER", folder):
        _forget()
        yield
    _forget()


@cache
def pseudo_catalogue():
    pseudo = Catalog(PSEUDO, fuzzy=False, language_team="Ψευδο")
    for each in filter(lambda each: each.id, catalogue("es")):
        text = tuple(map(_in_greek, each.id)) if each.pluralizable else _in_greek(each.id)
        pseudo.add(each.id, text, each.locations, context=each.context)
    file = BytesIO()
    write_po(file, pseudo)
    return file.getvalue()


def english_in(text):
    """Each run of Latin words, but for names that are the same everywhere, addresses and hashes."""
    text = re.sub(rf"{_NAMES}|https?://\S+|\S+@\S+|\b[0-9a-f]{{4,}}\b", "", text)
    return re.findall("[A-Za-z][A-Za-z ]*[A-Za-z]", text)


class Page(HTMLParser):
    """`words` is all that someone could read or hear of it, and `links` is where it leads."""

    def __init__(self, html):
        super().__init__()
        self.words, self.links, self.code = "", [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        self.words += "".join(f"\n{text}" for name, text in attributes if name in _READ_OUT)
        if tag == "a":
            self.links.append(named.get("href", ""))
        if tag == "html":
            self.code, self.direction = named["lang"], named.get("dir", "ltr")

    def handle_data(self, data):
        if self.cdata_elem is None and self.lasttag != "code":
            self.words += f"\n{data}"


def _in_greek(pattern):
    return re.sub(r"\{\w+\}|(.)", lambda found: found[0].translate(_TO_GREEK if found[1] else {}), pattern)


def _forget():
    language.languages.cache_clear()
    language._loaded.cache_clear()
