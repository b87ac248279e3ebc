"""The PDF's people: what each did, the late scans that changed a verdict, and one guard's own record."""

from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo

from watchclock_reports import guard_words as said
from watchclock_reports.words import checkpoint_names, from_to, when
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.checkpoints.messages import VisitView
from watchclock_shared.features.reports.guards import ChangedVerdict, GuardRound
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.rounds.words import ROUND_WORDS
from watchclock_shared.text.names import isolated
from watchclock_shared.text.times import say_stamp

from .lists import Listing, latest_rows


@dataclass
class GuardRow:
    name: str
    counts: list[str]


@dataclass
class Line:
    """A row of any of these lists: what it is about, when that was, and what there is to say."""

    subject: str
    time: str
    sentences: list[str]


@dataclass
class Guards:
    names_anyone: bool
    headings: list[str]
    rows: list[GuardRow]
    nobody: str
    how_counted: list[str]
    changed_verdicts: Listing[Line]
    actions: Listing[Line]
    rounds: Listing[Line] | None
    visits: Listing[Line] | None


def guards_of(report: Report) -> Guards | None:
    if not (report.people or report.changed_verdicts):
        return None
    columns = said.columns(report)
    return Guards(
        names_anyone=bool(report.people),
        headings=list(columns.values()),
        rows=[
            GuardRow(isolated(guard.name), [f"{getattr(guard, field):,}" for field in columns])
            for guard in report.guards
        ],
        nobody=said.NOBODY,
        how_counted=said.how_counted(report),
        changed_verdicts=_changed_verdicts(report),
        actions=_actions(report),
        rounds=_rounds(report) if report.guard and report.routes else None,
        visits=_visits(report) if report.guard else None,
    )


def _changed_verdicts(report: Report) -> Listing[Line]:
    zone = ZoneInfo(report.timezone)
    names = checkpoint_names(report)

    def line(changed: ChangedVerdict) -> Line:
        scans = said.late_scans(changed, zone, names)
        return Line(isolated(changed.name), say_stamp(changed.due_at, zone), [said.change(changed), *scans])

    not_examined = said.not_examined(report)
    listing = latest_rows(report.changed_verdicts, line, if_empty=not_examined or said.NO_LATE_SCANS)
    left_out = " ".join(filter(None, [listing.left_out, not_examined]))
    return replace(listing, introduction=said.LATE_SCANS, left_out=left_out or None)


def _actions(report: Report) -> Listing[Line]:
    zone = ZoneInfo(report.timezone)

    def line(action: Action) -> Line:
        deed = action.what[0].upper() + action.what[1:]
        sentences = [f"{deed}: {isolated(action.about)}" if action.about else deed]
        if action.text:
            sentences.append(f"“{isolated(action.text)}”")
        return Line(isolated(action.author), when(action.at, zone), sentences)

    return Listing(list(map(line, report.actions)), said.actions_left_out(report), "No action is on record.")


def _rounds(report: Report) -> Listing[Line]:
    zone = ZoneInfo(report.timezone)

    def line(round: GuardRound) -> Line:
        sentence = f"{said.part_in(round)} The round as a whole: {ROUND_WORDS[round.verdict].lower()}."
        return Line(isolated(round.name), from_to(round.opens_at, round.due_at, zone), [sentence])

    return Listing(list(map(line, report.guard_rounds)), said.rounds_left_out(report), "None in this period.")


def _visits(report: Report) -> Listing[Line]:
    zone = ZoneInfo(report.timezone)
    names = checkpoint_names(report)

    def line(visit: VisitView) -> Line:
        name = isolated(names.get(visit.checkpoint, visit.checkpoint))
        return Line(name, when(visit.at, zone), [said.visit_notes(visit, zone)])

    return Listing(list(map(line, report.visits)), said.visits_left_out(report), "None in this period.")
