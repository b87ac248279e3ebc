"""Text on its way into a cell and out of one."""

import re
import unicodedata
from collections.abc import Iterable

HIDDEN = "(hidden)"
FAILED_FORMULA = re.compile(r"#(N/A|REF!|VALUE!|NAME\?|DIV/0!|NUM!|NULL!|SPILL!)")
_SHORTEST_SECRET = 8
# The joiners, U+200C and U+200D, are left alone, since some scripts need them.
_UNSEEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u200b\u2060\ufeff\ufffe\uffff]")
_FORMULA = re.compile("[=+@＝＋－＠-]")
_NUMBER_OR_DATE = re.compile(r"\d[\d.,/-]*(e\d+)?|\d+(:\d+)+", re.IGNORECASE)
_PLAIN_NUMBER = re.compile(r"0|[1-9]\d{0,10}")


def trimmed(text: str) -> str:
    """Without what nobody can see in a cell: outer spaces, control characters, and the sort of a space."""
    spaced = re.sub("[\xa0\u2007\u202f]", " ", _UNSEEN.sub("", text))
    return unicodedata.normalize("NFC", spaced.strip())


def one_line(text: str) -> str:
    return " ".join(trimmed(text).split())


def guarded(text: str) -> str:
    """An apostrophe stops a spreadsheet from running it as a formula, or from turning 007 into 7."""
    return f"'{text}" if _needs_guard(text) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if _needs_guard(text) else text


def _needs_guard(text: str) -> bool:
    # Text that already looks guarded gets a second apostrophe, so that taking one off gives it back.
    bare = text.lstrip("'")
    is_altered = _NUMBER_OR_DATE.fullmatch(bare) and not _PLAIN_NUMBER.fullmatch(bare)
    return bool(_FORMULA.match(bare) or FAILED_FORMULA.fullmatch(bare) or is_altered)


class Secrets:
    """Tags and tokens, to be kept out of whatever is shown, in any letter case."""

    def __init__(self, secrets: Iterable[str]) -> None:
        # By how they start, since a thousand cells may each have to be searched for a thousand tags.
        self._by_start: dict[str, list[str]] = {}
        for secret in sorted(secrets, key=len, reverse=True):
            self._by_start.setdefault(secret[:_SHORTEST_SECRET].lower(), []).append(secret)

    def hide(self, text: str) -> str:
        hidden = text
        for at in range(len(text) - _SHORTEST_SECRET + 1):
            for secret in self._by_start.get(text[at : at + _SHORTEST_SECRET].lower(), ()):
                found = text[at : at + len(secret)]
                if found.lower() == secret.lower():
                    hidden = hidden.replace(found, HIDDEN)
        return hidden
