"""The nightly backup, which runs in the timer's process."""

import logging
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

from watchclock.commands.backup import has_room_for_backup, write_backup_file
from watchclock.commands.thin_backups import UNREADABLE, is_whole, resting_on, thin
from watchclock.options import Options
from watchclock_shared.errors import Refusal
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import HOUR, MINUTE, SECOND
from watchclock_shared.time.instants import local
from watchclock_timer.engine.vitals import Backups

log = logging.getLogger("backup")
_NIGHT_ENDS = 3 * HOUR
_LONGER_THAN_ANY_DAY = 26 * HOUR
_TIME_TO_MAKE_ONE = 30 * MINUTE
_NAME = re.compile(r"nightly-(\d{4}-\d\d-\d\d)(?:_(\d+))?\.zip")

_LEAP = timedelta(days=30)
"""A longer gap between two backups is more likely a wrong clock than a holiday."""


@dataclass(frozen=True, order=True)
class NightlyBackup:
    day: date
    number: int  # 1, unless a clock that was set back has brought the day round again
    path: Path


def nightly_backups(data: Path) -> list[NightlyBackup]:
    """The nightly backups by date, oldest first.

    A file that someone has renamed is theirs, and is left out.
    """
    found = []
    for path in (data / "backups").glob("nightly-*.zip"):
        if name := _NAME.fullmatch(path.name):
            with suppress(ValueError):
                found.append(NightlyBackup(date.fromisoformat(name[1]), int(name[2] or 1), path))
    return sorted(found)


def last_backup_at(data: Path, now: int) -> int | None:
    """One that is dated in the future was made under another clock, so its age is unknown."""
    times = []
    for backup in nightly_backups(data):
        with suppress(FileNotFoundError):  # it has just been rotated away
            times.append(int(backup.path.stat().st_mtime * SECOND))
    return max((min(at, now) for at in times if at <= now + MINUTE), default=None)


class Nightly:
    """Writes one backup a day, without pictures, thins the older ones, and deletes those that are surplus.

    Every ten minutes it looks for the day's file, and writes it if it is missing. A day begins at 03:00, so
    the backup is made just after that, or soon after starting if the computer was off then.
    """

    def __init__(self, options: Options, host: Host) -> None:
        self._options = options
        self._host = host
        self._next_look = Every(host.clock, 10 * MINUTE, first=10 * MINUTE)
        self._overdue = Every(host.clock, _LONGER_THAN_ANY_DAY, first=_LONGER_THAN_ANY_DAY)
        self._patience = Every(host.clock, _TIME_TO_MAKE_ONE, first=_TIME_TO_MAKE_ONE)
        self._failure: str | None = None
        self._thinned_against: NightlyBackup | None = None

    def status(self) -> Backups | None:
        """How the backups stand, which the timer asks every few seconds.

        It goes by the files, whatever has gone wrong.
        """
        if not self._host.site.settings.keep_backups:
            self._patience.restart()
            return None
        now = self._host.clock.now()
        last_at = last_backup_at(self._options.data, now)
        if last_at and now - last_at < _LONGER_THAN_ANY_DAY:
            self._patience.restart()
        return Backups(last_at, self._patience.wait() <= 0, self._failure)

    def tick(self) -> None:
        if self._host.site.settings.keep_backups and self._next_look.due():
            run_in_background = self._host.lane("backup")
            run_in_background(self._back_up)

    def _back_up(self) -> None:
        data = self._options.data
        site = self._host.site
        now = self._host.clock.now()
        today = local(now - _NIGHT_ENDS, site.zone).date()
        todays = [backup for backup in nightly_backups(data) if backup.day == today]
        # After the clock has been set back, days come round again that already have a file.
        if todays and self._overdue.wait() > 0:
            return
        number = todays[-1].number + 1 if todays else 1
        suffix = f"_{number}" if todays else ""
        path = data / "backups" / f"nightly-{today}{suffix}.zip"
        try:
            self._delete_leftovers()
            if not has_room_for_backup(data):
                raise Refusal("there is not enough room on the disk")
            path.parent.mkdir(exist_ok=True)
            write_backup_file(self._options, path, pictures=False)
            os.utime(path, (now / SECOND, now / SECOND))  # by the same clock as its name, for `doctor`
        except (Refusal, OSError) as error:
            log.error("No nightly backup: %s", error)
            self._failure = error.strerror if isinstance(error, OSError) else str(error)
            wholes = [each for each in nightly_backups(data) if each.day <= today and is_whole(each.path)]
            if wholes:
                self._thin_those_before(wholes[-1])  # that may make room for the next try
            return
        self._failure = None
        self._overdue.restart()
        log.info("Wrote %s", path)
        self._thin_those_before(NightlyBackup(today, number, path))
        backups = nightly_backups(data)
        unwanted = [each.path for each in surplus(backups, today, site.settings.keep_backups)]
        kept = [each.path for each in backups if each.path not in unwanted]
        for old in unwanted:
            # If any that are kept need it, it takes the place of the latest of them.
            *_, spare = [old, *resting_on(old, kept)]
            spare.unlink()

    def _thin_those_before(self, newest: NightlyBackup) -> None:
        if newest == self._thinned_against:
            return
        self._thinned_against = newest
        backups = nightly_backups(self._options.data)
        for older in leading_up_to(newest, backups):
            try:
                thin(older.path, newest.path, others=[each.path for each in backups])
            except UNREADABLE as error:
                log.warning("%s stays whole for now: %s", older.path.name, error)

    def _delete_leftovers(self) -> None:
        """A power cut during a backup leaves its working files. Recent ones may belong to a running one."""
        data = self._options.data
        now = self._host.clock.wall()
        for leftover in [*data.glob(".backup-*/*"), *data.glob("backups/.*.part")]:
            if abs(now - leftover.stat().st_mtime * SECOND) > HOUR:  # a wrong clock may have dated it ahead
                leftover.unlink()


def surplus(backups: Sequence[NightlyBackup], today: date, keep: int) -> list[NightlyBackup]:
    """The backups that are no longer to be kept.

    `backups` are oldest first. Those dated after today are counted apart, so that they neither displace new
    ones nor are displaced by them: either they were made under a clock that was ahead, or they are good and
    the clock is now behind.
    """
    past = [backup for backup in backups if backup.day <= today]
    future = [backup for backup in backups if backup.day > today]
    most = 2 * keep
    outlived = _outlived(past, today, keep)
    remaining = [backup for backup in past if backup not in outlived]
    return outlived + remaining[:-most] + future[most:]


def leading_up_to(newest: NightlyBackup, backups: Sequence[NightlyBackup]) -> list[NightlyBackup]:
    """The older ones with no leap since. Any other may be under another clock, and be deleted for that."""
    run = [newest]
    for backup in reversed(backups):
        if backup < newest and run[-1].day - backup.day <= _LEAP:
            run.append(backup)
    return sorted(run[1:])


def _outlived(past: Sequence[NightlyBackup], today: date, keep: int) -> list[NightlyBackup]:
    """The backups that are past their time.

    Only an unbroken run of days shows that time has really passed, since a jump leaves a gap.
    """
    days = {backup.day for backup in past}
    if not all(today - timedelta(days=ago) in days for ago in range(keep + 1)):
        return []
    last_day_to_go = today - timedelta(days=keep)
    outlived = [backup for backup in past if backup.day <= last_day_to_go]
    before_a_leap = [backup for backup in outlived if last_day_to_go - backup.day > _LEAP]
    if before_a_leap:
        outlived.remove(before_a_leap[-1])  # it may be the last that was made under a right clock
    return outlived
