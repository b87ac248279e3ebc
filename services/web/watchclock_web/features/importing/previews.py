"""Spreadsheets that have been previewed, and are waiting for their admin's word."""

import secrets
from dataclasses import dataclass

from watchclock_shared.time.durations import HOUR
from watchclock_siteedit.spreadsheets.plan import Plan
from watchclock_siteedit.spreadsheets.reading import Listing

KEPT_FOR = HOUR
MOST_KEPT = 10


@dataclass(frozen=True)
class Upload:
    """A file that could be read."""

    name: str
    listings: list[Listing]


@dataclass(frozen=True)
class Shown:
    """One preview of an upload. It has no plan if the file, so read, could not be imported."""

    upload: Upload
    sheet: str
    default: str
    plan: Plan | None = None
    based_on: str | None = None


class Previews:
    """They stay here, and not in the page, since a file may hold tags. It is for the event loop's thread."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[int, Shown]] = {}

    def keep(self, shown: Shown, now: int) -> str:
        """Gives the key by which the page can ask for it."""
        key = secrets.token_urlsafe(16)
        self._kept[key] = (now, shown)
        self._forget_old(now)
        return key

    def get(self, key: str, now: int) -> Shown | None:
        self._forget_old(now)
        _, shown = self._kept.get(key, (now, None))
        return shown

    def _forget_old(self, now: int) -> None:
        newest = list(self._kept.items())[-MOST_KEPT:]
        self._kept = {key: (at, shown) for key, (at, shown) in newest if now - at < KEPT_FOR}
