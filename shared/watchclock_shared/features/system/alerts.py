"""What the alerts about Watchclock's own health know and say."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.labels import CAUSE_WORDS
from watchclock_shared.text.language import say
from watchclock_shared.text.sentence import commas, spaced, with_stop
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
            say("Nothing was watched for {duration}", duration=say_duration(self.back_at - self.off_at)),
            say(
                "From {start} to {end} {cause}, so check-ins and alarms in that time were not heard.",
                start=off,
                end=back,
                cause=CAUSE_WORDS[self.cause],
            ),
            self.off_at,
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class IngestDown(Facts):
    """Ingest has stored nothing since this time."""

    since: Instant
    type: Literal["ingest_down"] = "ingest_down"

    def words(self, zone: tzinfo, now: int) -> Words:
        return Words(
            say("Watchclock is not listening"),
            say(
                "Its ingest service has stored nothing since {time}, "
                "so check-ins and alarms may be going unheard.",
                time=say_time(self.since, zone, now),
            ),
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
        missing = (
            say("Its timer is not answering")
            if self.missing == "timer"
            else say("Its broker is not answering")
        )
        since = say("No alert could be raised since {time}.", time=say_time(self.since, zone, now))
        detail = spaced(with_stop(self.problem or missing), since)
        return Words(say("Watchclock has stopped judging"), detail, self.since)


@dataclass(frozen=True, slots=True, kw_only=True)
class DiskLow(Facts):
    """The disk under the data folder is nearly full."""

    free_bytes: int
    type: Literal["disk_low"] = "disk_low"

    def words(self, zone: tzinfo, now: int) -> Words:
        return Words(
            say("The disk is nearly full"),
            say(
                "Only {megabytes} MB is free, and once it is full no event can be stored.",
                megabytes=self.free_bytes // 1_000_000,
            ),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class BackupOverdue(Facts):
    """No nightly backup has been made for two days. `cause` is why the latest try failed, if one did."""

    last_at: Instant | None = None
    cause: str | None = None
    type: Literal["backup_overdue"] = "backup_overdue"

    def words(self, zone: tzinfo, now: int) -> Words:
        last = say("None has been made")
        if self.last_at:
            last = say("The last was made {when}", when=say_when(self.last_at, zone, now))
        why = say("and Watchclock's log may say why")
        if self.cause:
            why = say("and the latest try failed: {cause}", cause=self.cause.rstrip("."))
        return Words(say("Nightly backups have stopped"), with_stop(commas(last, why)), self.last_at)
