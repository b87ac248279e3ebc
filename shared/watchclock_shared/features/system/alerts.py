"""What the alerts about Watchclock's own health know and say."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.labels import CAUSE_WORDS
from watchclock_shared.text.times import say_duration, say_time, say_when
from watchclock_shared.vocabulary import Cause


@dataclass(frozen=True, slots=True, kw_only=True)
class SystemWasOff(Facts):
    """Ingest was not listening for a time that has ended."""

    off_at: Instant
    back_at: Instant
    cause: Cause
    type: Literal["system_was_off"] = "system_was_off"

    def words(self, zone: tzinfo, now: int) -> Words:
        # Each end is said as seen from the other, so that both carry their day if the outage spans midnight.
        off = say_time(self.off_at, zone, self.back_at)
        back = say_time(self.back_at, zone, self.off_at)
        return Words(
            f"Nothing was watched for {say_duration(self.back_at - self.off_at)}",
            f"From {off} to {back} {CAUSE_WORDS[self.cause]}, "
            "so check-ins and alarms in that time were not heard.",
            self.off_at,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class IngestDown(Facts):
    """Ingest has stored nothing since this time."""

    since: Instant
    type: Literal["ingest_down"] = "ingest_down"

    def words(self, zone: tzinfo, now: int) -> Words:
        return Words(
            "Watchclock is not listening",
            f"Its ingest service has stored nothing since {say_time(self.since, zone, now)}, "
            "so check-ins and alarms may be going unheard.",
            self.since,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class TimerDown(Facts):
    """Nothing has been judged since this time. `problem` is the timer's own account, if it can give one."""

    since: Instant
    missing: Literal["timer", "broker"]
    problem: str | None = None
    type: Literal["timer_down"] = "timer_down"

    def words(self, zone: tzinfo, now: int) -> Words:
        cause = self.problem or f"Its {self.missing} is not answering"
        detail = f"{cause}. No alert could be raised since {say_time(self.since, zone, now)}."
        return Words("Watchclock has stopped judging", detail, self.since)


@dataclass(frozen=True, slots=True, kw_only=True)
class DiskLow(Facts):
    """The disk under the data folder is nearly full."""

    free_bytes: int
    type: Literal["disk_low"] = "disk_low"

    def words(self, zone: tzinfo, now: int) -> Words:
        return Words(
            "The disk is nearly full",
            f"Only {self.free_bytes // 1_000_000} MB is free, and once it is full no event can be stored.",
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class BackupOverdue(Facts):
    """No nightly backup has been made for two days. `cause` is why the latest try failed, if one did."""

    last_at: Instant | None = None
    cause: str | None = None
    type: Literal["backup_overdue"] = "backup_overdue"

    def words(self, zone: tzinfo, now: int) -> Words:
        last = (
            f"The last was made {say_when(self.last_at, zone, now)}" if self.last_at else "None has been made"
        )
        why = (
            f"the latest try failed: {self.cause.rstrip('.')}"
            if self.cause
            else "Watchclock's log may say why"
        )
        return Words("Nightly backups have stopped", f"{last}, and {why}.", self.last_at)
