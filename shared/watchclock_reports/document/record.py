"""The annex's record: lapses with their evidence, withdrawn alerts, mutes and outages."""

from datetime import tzinfo
from zoneinfo import ZoneInfo

from watchclock_reports import remarks, words
from watchclock_shared.features.alerts.words import say_withdrawal
from watchclock_shared.features.history.messages import Outage
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.messages.alerts import Alert, current_words
from watchclock_shared.messages.evidence import Lapse, Mute
from watchclock_shared.text.labels import CAUSE_WORDS
from watchclock_shared.text.language import say, say_as
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import as_a_start
from watchclock_shared.text.times import say_duration, say_stamp
from watchclock_shared.time.instants import rfc3339

from .parts import Cell, Column, Line, Link, Row, Section, captioned, evidence_cell, page_at, verdict_line

_MOST_LAPSES = 2000


def lapses(report: Report) -> Section[Lapse]:
    return _lapses(report, "lapses", say("Lapses"), report.lapses, remarks.lapses_apart(report))


def carried_over(report: Report) -> Section[Lapse]:
    return _lapses(report, "carried", say("Carried over"), report.carried_over, say(remarks.CARRIED_OVER))


def _lapses(report: Report, name: str, title: str, items: list[Lapse], about: str | None) -> Section[Lapse]:
    zone = ZoneInfo(report.timezone)
    names = words.checkpoint_names(report)
    apart = remarks.left_out_of_total(report)

    def row(lapse: Lapse) -> Row:
        notes = (
            [say("{sort}, not in the totals", sort=apart[lapse.checkpoint])]
            if lapse.checkpoint in apart
            else []
        )
        if lapse.due_at < report.start:
            notes.append(remarks.time_carried(lapse, report))
        during = {
            "checkpoint": lapse.checkpoint,
            "from": rfc3339(lapse.start),
            "to": rfc3339((lapse.end or report.as_of) + 1),
        }
        place = isolated(names.get(lapse.checkpoint, lapse.checkpoint))
        length = say_duration(words.lapse_length(lapse, report.as_of))
        cells = [
            captioned(
                place,
                say_stamp(lapse.due_at, zone),
                *notes,
                link=Link("/history", query=during, in_period=False),
            ),
            [
                verdict_line(lapse.verdict),
                Line(length if lapse.end else say("{duration} and running", duration=length), "small"),
            ],
            evidence_cell(
                words.reasons(lapse, zone), [*words.on_duty(lapse), *words.evidence(lapse, zone, names)]
            ),
        ]
        return Row(cells, lapse)

    return Section(
        name=name,
        title=title,
        about=[about],
        columns=[
            Column(say("Checkpoint and time due"), 45),
            Column(say("Verdict and gap"), 25),
            Column(say("Evidence")),
        ],
        items=items,
        row=row,
        most_printed=_MOST_LAPSES,
        choose=remarks.worst_lapses,
    )


def withdrawals(report: Report) -> Section[Alert]:
    zone = ZoneInfo(report.timezone)
    names = words.checkpoint_names(report)
    routes = words.route_names(report)
    isolated_names = {checkpoint: isolated(name) for checkpoint, name in names.items()}

    def row(alert: Alert) -> Row:
        name = (routes if alert.rule == "round" else names).get(alert.subject, alert.subject)
        withdrawal = say_withdrawal(alert, zone, isolated_names)
        now = current_words(alert, zone, report.as_of)
        title, detail = now.title, now.detail
        if alert.facts is None:  # its words were stored with no fence around the name
            title, detail = (each.replace(name, isolated(name)) for each in (title, detail))
        said = captioned(title, detail, link=page_at(f"/alerts/{alert.id}"))
        return Row(
            [
                [Line(isolated(name))],
                _times(alert.opened_at, alert.resolved_at, zone),
                [*said, Line(withdrawal, "evidence")],
            ]
        )

    return Section(
        name="withdrawals",
        title=say("Withdrawn alerts"),
        columns=[
            Column(say("Where"), 45),
            Column(say("Opened and ended"), 42),
            Column(say("The alert, and why it was withdrawn")),
        ],
        items=report.withdrawals,
        row=row,
    )


def mutes(report: Report) -> Section[tuple[str, Mute]]:
    zone = ZoneInfo(report.timezone)

    def row(named: tuple[str, Mute]) -> Row:
        name, mute = named
        return Row(
            [
                [Line(isolated(name))],
                _times(mute.start, mute.end, zone),
                captioned(
                    say("Break") if mute.is_break else say_as("noun", "Mute"),
                    say_duration(mute.end - mute.start),
                ),
                captioned(words.reason_for(mute) or words.DASH, isolated(mute.author)),
            ]
        )

    return Section(
        name="mutes",
        title=say("Mutes and breaks"),
        columns=[
            Column(say("Where"), 45),
            Column(say("From and to"), 42),
            Column(say("Kind and length"), 26),
            Column(say("Reason and author")),
        ],
        items=words.named_mutes(report),
        row=row,
    )


def outages(report: Report) -> Section[Outage]:
    zone = ZoneInfo(report.timezone)

    def row(outage: Outage) -> Row:
        return Row(
            [
                captioned(isolated(words.blinded(outage)), outage.source and isolated(outage.source)),
                _times(outage.start, outage.end, zone),
                [Line(say_duration(outage.end - outage.start))],
                [Line(as_a_start(CAUSE_WORDS[outage.cause]))],
            ]
        )

    return Section(
        name="outages",
        title=say("Outages"),
        columns=[
            Column(say("Where"), 45),
            Column(say("From and to"), 42),
            Column(say("Length"), 26),
            Column(say("Cause")),
        ],
        items=report.outages,
        row=row,
    )


def _times(start: int, end: int | None, zone: tzinfo) -> Cell:
    return captioned(say_stamp(start, zone), say("to {end}", end=say_stamp(end, zone)) if end else None)
