"""Puts a TOML syntax error into plain words. The parser's own may quote the line, so none is passed on."""

import re
import unicodedata
from collections.abc import Collection

from .lines import unfinished_line
from .mistakes import Mistake

_UNCLOSED_QUOTE = "a quote is not closed; end the text with the same quote that starts it"
_BRACKETS = "a table's name needs matching brackets, as in [site] or [[device]]"
_KEY_AND_VALUE = 'write it as key = "value", or start a remark with #'
_TABLE_TWICE = "this table is already in the file; a table that repeats needs double brackets each time"
_KEY_TWICE = "this is already set above; remove one, or add the [[...]] line that starts a new entry"
# By how the parser's message starts. The first match decides.
_REMEDIES = {
    "Invalid value": "put the value in straight quotes, unless it is a number, true or false",
    "Invalid date": "put the value in straight quotes",
    "Expected newline": "something follows the value; put the whole value in one pair of straight quotes",
    "Expected '='": _KEY_AND_VALUE,
    "Invalid statement": _KEY_AND_VALUE,
    "Invalid initial character": _KEY_AND_VALUE,
    "Expected ']": _BRACKETS,
    "Illegal character '\\n'": _UNCLOSED_QUOTE,
    "Found invalid character '\\n'": _UNCLOSED_QUOTE,
    "Unterminated string": _UNCLOSED_QUOTE,
    "Expected \"'": _UNCLOSED_QUOTE,
    "Illegal character": "it holds a character that cannot be seen; retype the line",
    "Found invalid character": "it holds a character that cannot be seen; retype the line",
    "Unescaped": "a backslash in double quotes must be written twice; or use single quotes",
    "Invalid hex": "a backslash in double quotes must be written twice; or use single quotes",
    "Unclosed array": "a list needs a comma between its items, and a ] after the last",
    "Unclosed inline table": "a { needs a comma between its keys, and a } on the same line",
    "Cannot overwrite": _KEY_TWICE,
    "Duplicate inline": "a key appears twice; keep one",
    "Cannot": _TABLE_TWICE,
}


def syntax_mistake(error: str, text: str, known_keys: Collection[str]) -> Mistake:
    place = re.search(r"\(at line (\d+), column (\d+)\)$", error)
    number = int(place[1]) if place else unfinished_line(text)
    line = text.split("\n")[number - 1]
    culprit = line[int(place[2]) - 1 :][:1] if place else ""
    remedy = _look_alike(culprit) or _remedy(error, line)
    key = re.match(r"\s*(\w*)", line.lower())
    subject = f"the line for {key[1]}" if key and key[1] in known_keys else "this line"
    return Mistake((), f"{subject} is not valid TOML: {remedy}", line=number)


def _remedy(error: str, line: str) -> str:
    if line.lstrip().startswith("[") and not error.startswith("Cannot"):
        return _BRACKETS
    if error.startswith("Invalid value") and line.rstrip().endswith("="):
        return "it has no value; fill it in, or remove the line"
    return next((words for start, words in _REMEDIES.items() if error.startswith(start)), "retype it")


def _look_alike(character: str) -> str | None:
    """Points out a quote, dash or space that looks right and is not, as word processors leave them."""
    if character.isascii() or character.isalnum():
        return None
    return f"retype the {unicodedata.name(character, 'odd character').lower()} there as a plain one"
