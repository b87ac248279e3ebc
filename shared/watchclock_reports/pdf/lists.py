"""The PDF's record: lapses with their evidence, withdrawals, mutes and outages."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import tzinfo
from typing import Generic, TypeVar
from zoneinfo import ZoneInfo

from watchclock_reports import remarks
from watchclock_reports.remarks import worst_lapses
from watchclock_reports.words import (
    DASH,
    blinded,
    checkpoint_names,
    evidence,
    lapse_length,
    named_mutes,
    on_duty,
    reasons,
    route_names,
)
from watchclock_shared.features.alerts.words import say_withdrawal
from watchclock_shared.features.history.messages import Outage
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Lapse, Mute
from watchclock_shared.text.labels import CAUSE_WORDS, VERDICT_WORDS
from watchclock_shared.text.names import isolated, without_isolates
from watchclock_shared.text.times import say_duration, say_stamp
from watchclock_shared.vocabulary import Verdict

Item = TypeVar("Item")
Row = TypeVar("Row")

MOST_LAPSES = 2000
MOST_ROWS = 1000


@dataclass
class Listing(Generic[Row]):
    rows: list[Row]
    left_out: str | None
    """A sentence that says how many are not shown, if any."""
    if_empty: str | None = None
    introduction: str | None = None


@dataclass
class Times:
    start: str
    until: str


@dataclass
class LapseRow:
    checkpoint: str
    due: str
    notes: list[str]
    verdict: Verdict
    verdict_words: str
    length: str
    is_running: bool
    reasons: list[str]
    evidence: list[str]


@dataclass
class WithdrawalRow:
    checkpoint: str
    times: Times
    title: str
    detail: str
    withdrawal: str


@dataclass
class MuteRow:
    checkpoint: str
    times: Times
    kind: str
    length: str
    reason: str
    author: str


@dataclass
class OutageRow:
    device: str
    source: str | None
    times: Times
    length: str
    cause: str


def carried_over_of(report: Report) -> Listing[LapseRow]:
    return _lapse_listing(report, report.carried_over, introduction=remarks.CARRIED_OVER)


def lapses_of(report: Report) -> Listing[LapseRow]:
    return _lapse_listing(report, report.lapses, introduction=remarks.lapses_apart(report))


def _lapse_listing(report: Report, lapses: list[Lapse], introduction: str | None) -> Listing[LapseRow]:
    zone = ZoneInfo(report.timezone)
    names = checkpoint_names(report)
    apart = remarks.left_out_of_total(report)

    def row(lapse: Lapse) -> LapseRow:
        notes = [f"{apart[lapse.checkpoint]}, not in the totals"] if lapse.checkpoint in apart else []
        if lapse.due_at < report.start:
            notes.append(remarks.time_carried(lapse, report))
        return LapseRow(
            checkpoint=isolated(names.get(lapse.checkpoint, lapse.checkpoint)),
            due=say_stamp(lapse.due_at, zone),
            notes=notes,
            verdict=lapse.verdict,
            verdict_words=VERDICT_WORDS[lapse.verdict],
            length=say_duration(lapse_length(lapse, report.as_of)),
            is_running=lapse.end is None,
            reasons=reasons(lapse, zone),
            evidence=[*on_duty(lapse), *evidence(lapse, zone, names)],
        )

    shown = worst_lapses(lapses, MOST_LAPSES)
    left_out = None
    if others := len(lapses) - len(shown):
        left_out = (
            f"These are {len(shown):,} of {len(lapses):,} lapses, chosen missed first, then latest "
            f"first. The other {others:,} are in the CSV of lapses, and the figures include them."
        )
    return Listing([row(lapse) for lapse in shown], left_out, remarks.no_lapses(report), introduction)


def withdrawals_of(report: Report) -> Listing[WithdrawalRow]:
    zone = ZoneInfo(report.timezone)
    names = checkpoint_names(report)
    routes = route_names(report)
    isolated_names = {checkpoint: isolated(name) for checkpoint, name in names.items()}

    def row(alert: Alert) -> WithdrawalRow:
        name = (routes if alert.rule == "round" else names).get(alert.subject, alert.subject)
        withdrawal = say_withdrawal(alert, zone, isolated_names)
        if alert.withdrawn_by and (maker := alert.withdrawn_by.by):
            withdrawal = withdrawal.replace(maker, isolated(maker))
        return WithdrawalRow(
            checkpoint=isolated(name),
            times=_times(alert.opened_at, alert.resolved_at, zone),
            # These are English sentences that may hold the name, and it must not pull their numbers about.
            title=without_isolates(alert.title).replace(name, isolated(name)),
            detail=without_isolates(alert.detail).replace(name, isolated(name)),
            withdrawal=withdrawal,
        )

    return latest_rows(report.withdrawals, row, if_empty="No alert was withdrawn.")


def mutes_of(report: Report) -> Listing[MuteRow]:
    zone = ZoneInfo(report.timezone)

    def row(named: tuple[str, Mute]) -> MuteRow:
        name, mute = named
        return MuteRow(
            checkpoint=isolated(name),
            times=_times(mute.start, mute.end, zone),
            kind="Break" if mute.is_break else "Mute",
            length=say_duration(mute.end - mute.start),
            reason=isolated(mute.reason or DASH),
            author=isolated(mute.author),
        )

    what = "route or checkpoint" if report.routes else "checkpoint"
    return latest_rows(named_mutes(report), row, if_empty=f"No {what} was muted, and no break was taken.")


def outages_of(report: Report) -> Listing[OutageRow]:
    zone = ZoneInfo(report.timezone)

    def row(outage: Outage) -> OutageRow:
        cause = CAUSE_WORDS[outage.cause]
        return OutageRow(
            device=isolated(blinded(outage)),
            source=isolated(outage.source) if outage.source else None,
            times=_times(outage.start, outage.end, zone),
            length=say_duration(outage.end - outage.start),
            cause=cause[0].upper() + cause[1:],
        )

    return latest_rows(report.outages, row, if_empty=remarks.no_outages(report))


def latest_rows(items: list[Item], row: Callable[[Item], Row], if_empty: str) -> Listing[Row]:
    left_out = None
    if len(items) > MOST_ROWS:
        left_out = (
            f"These are the latest {MOST_ROWS:,} of {len(items):,}. "
            f"Choose a shorter period to see the other {len(items) - MOST_ROWS:,}."
        )
    return Listing([row(item) for item in items[-MOST_ROWS:]], left_out, if_empty)


def _times(start: int, end: int | None, zone: tzinfo) -> Times:
    until = DASH if end is None else f"to {say_stamp(end, zone)}"
    return Times(say_stamp(start, zone), until)
