"""The annex's people: what each did, the late visits that changed a verdict, and one guard's own record."""

from zoneinfo import ZoneInfo

from watchclock_reports import guard_words as said
from watchclock_reports.words import checkpoint_names, from_to, when
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.checkpoints.messages import VisitView
from watchclock_shared.features.reports.guards import ChangedVerdict, GuardFigures, GuardRound
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.text.language import say
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import as_a_start, headed, quoted, spaced
from watchclock_shared.text.times import say_stamp

from .parts import Column, Line, Link, Row, Section, count_cell, evidence_cell, page_at

_FITS_A_NARROW_COLUMN = 8  # letters


def by_guard(report: Report) -> Section[GuardFigures]:
    headings = said.columns(report)

    def row(guard: GuardFigures) -> Row:
        name = Line(isolated(guard.name), link=Link("/report", query={"guard": guard.guard}))
        return Row([[name], *(count_cell(getattr(guard, field)) for field in headings)])

    def width(heading: str) -> int:
        return (
            19 if max(map(len, heading.split())) > _FITS_A_NARROW_COLUMN or len(heading.split()) > 2 else 15
        )

    return Section(
        name="guards",
        title=say("By guard"),
        about=[" ".join(said.how_counted(report))],
        columns=[
            Column(say("Name")),
            *(Column(each, width(each), is_number=True) for each in headings.values()),
        ],
        items=report.guards,
        row=row,
        is_a_log=False,
    )


def late_visits(report: Report) -> Section[ChangedVerdict]:
    zone = ZoneInfo(report.timezone)
    names = checkpoint_names(report)

    def row(changed: ChangedVerdict) -> Row:
        link = page_at(f"/rounds/{changed.round}" if changed.round else f"/checkpoints/{changed.checkpoint}")
        sentences = [said.change(changed), *said.late_scans(changed, zone, names)]
        return _row(changed.name, say_stamp(changed.due_at, zone), sentences, link)

    return Section(
        name="late-scans",
        title=say("Late visits that changed a verdict"),
        about=[say(said.LATE_SCANS), said.not_examined(report)],
        columns=_columns(say("Route or checkpoint"), say("Due"), say("What changed, and who sent it")),
        items=report.changed_verdicts,
        row=row,
    )


def actions(report: Report) -> Section[Action]:
    zone = ZoneInfo(report.timezone)

    def row(action: Action) -> Row:
        deed = as_a_start(action.what)
        sentences = [headed(deed, isolated(action.about)) if action.about else deed]
        if action.text:
            sentences.append(quoted(isolated(action.text)))
        path = f"/alerts/{action.alert}" if action.alert else action.round and f"/rounds/{action.round}"
        return _row(action.author, when(action.at, zone), sentences, page_at(path) if path else None)

    return Section(
        name="actions",
        title=say("What people did"),
        about=[
            None if report.guard else say("This is not in the client's copy."),
            said.actions_left_out(report),
        ],
        columns=_columns(say("Who"), say("When"), say("What")),
        items=report.actions,
        row=row,
    )


def his_rounds(report: Report) -> Section[GuardRound]:
    zone = ZoneInfo(report.timezone)

    def row(round: GuardRound) -> Row:
        whole = say("The round as a whole: {verdict}.", verdict=ROUND_WORDS[round.verdict].lower())
        return _row(
            round.name,
            from_to(round.opens_at, round.due_at, zone),
            [spaced(said.part_in(round), whole)],
            page_at(f"/rounds/{round.id}"),
        )

    return Section(
        name="his-rounds",
        title=say("Rounds taken part in"),
        about=[said.rounds_left_out(report)],
        columns=_columns(say("Route"), say("Round"), say("Part")),
        items=report.guard_rounds,
        row=row,
    )


def his_visits(report: Report) -> Section[VisitView]:
    zone = ZoneInfo(report.timezone)
    names = checkpoint_names(report)

    def row(visit: VisitView) -> Row:
        return _row(
            names.get(visit.checkpoint, visit.checkpoint),
            when(visit.at, zone),
            [said.visit_notes(visit, zone)],
        )

    return Section(
        name="visits",
        title=say("Visits"),
        about=[said.visits_left_out(report)],
        columns=_columns(say("Checkpoint"), say("When"), say("How")),
        items=report.visits,
        row=row,
    )


def _columns(subject: str, time: str, rest: str) -> list[Column]:
    return [Column(subject, 42), Column(time, 38), Column(rest)]


def _row(subject: str, time: str, sentences: list[str], link: Link | None = None) -> Row:
    return Row([[Line(isolated(subject), link=link)], [Line(time, "evidence")], evidence_cell([], sentences)])
