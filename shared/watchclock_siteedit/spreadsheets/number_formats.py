"""What a workbook's cell shows, given its value and its format."""

import re
from decimal import ROUND_HALF_UP, Decimal

from .sheet import Unreadable

_WORDS = r'(?:"[^"]*"|\\.|_.|[ ()+/:-])*'  # quoted, escaped, a gap as wide as a character, or as it is
_PLAIN = re.compile(rf"({_WORDS})(General|@|[#,]*0+(?:\.0+)?|#+)({_WORDS})", re.IGNORECASE)
_COLOUR_OR_LOCALE = re.compile(r"(?:^|(?<=[;\]]))\[(?:[a-z]+\d*|\$-\w+)\]", re.IGNORECASE)
_MOST_EXACT = 10**15  # a spreadsheet keeps no more digits
_NOT_AS_SHOWN = Unreadable(
    "its format hides what it really holds; format the column as Text, and type it again"
)


def shown_number(value: float, format: str) -> str | Unreadable:
    """The format "CP-"000 shows 7 as CP-007, and what is shown is what was meant."""
    sections = _sections(format)
    plain = _PLAIN.fullmatch(sections[0])
    is_plain_number = value > 0 or (len(sections) == 1 and (value == 0 or format == "General"))
    if not plain or not is_plain_number or abs(value) >= _MOST_EXACT:
        return _NOT_AS_SHOWN
    before, digits, after = plain.groups()
    if "," in digits and abs(value) >= 1000:
        return _NOT_AS_SHOWN  # the separator is whichever its reader's computer has
    number = f"{value:.15g}" if value != int(value) else str(int(value))
    if digits[0] in "#0":
        whole, _, places = digits.partition(".")
        rounded = Decimal(number).quantize(Decimal(10) ** -len(places), ROUND_HALF_UP)
        number = f"{rounded:0{max(whole.count('0'), 1) + len(digits) - len(whole)}f}"
    return _words(before) + number + _words(after)


def shown_text(value: str, format: str) -> str | Unreadable:
    section = _sections(format)[-1]
    if "@" not in section:
        return value
    plain = _PLAIN.fullmatch(section)
    return _words(plain[1]) + value + _words(plain[3]) if plain else _NOT_AS_SHOWN


def _sections(format: str) -> list[str]:
    """Those for numbers above, below and at zero, and for text."""
    return _COLOUR_OR_LOCALE.sub("", format or "General").split(";")


def _words(format: str) -> str:
    return re.sub(r'"([^"]*)"|\\(.)|_.', lambda found: found[1] or found[2] or "", format)
