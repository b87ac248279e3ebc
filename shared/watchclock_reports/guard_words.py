"""What a report says of who did what, the same on screen, in the CSV and in the PDF."""

from collections.abc import Mapping
from datetime import tzinfo

from watchclock_shared.features.checkpoints.messages import VisitView
from watchclock_shared.features.checkpoints.words import PROOF_WORDS, TIME_UNCERTAIN, VISIT_WORDS, say_sender
from watchclock_shared.features.location.words import say_metres
from watchclock_shared.features.reports.guards import ChangedVerdict, GuardFigures, GuardRound, LateScan
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.rounds.messages import Flag
from watchclock_shared.features.rounds.words import FLAG_WORDS, ROUND_WORDS
from watchclock_shared.text.names import isolated
from watchclock_shared.text.times import say_duration
from watchclock_shared.vocabulary import How

from .words import lateness, made_by, when

HOW_WORDS: dict[How, str] = {
    "device": "Device",
    "tag": "Scanned",
    "phone": "“I'm OK”",
    "action": "Sign of life",
}
ONLY_WHAT_WAS_DONE = (
    "This counts what each person did. A visit that nobody made has no name on it, so no missed round or "
    "lapse is counted against anyone here."
)
ROUNDS_COUNTED = "Rounds walked were done and name nobody else. Rounds shared were done with someone else."
ONE_GUARD = (
    "This is what one person did. It does not say whose turn it was, so it puts no missed round or lapse "
    "down to anyone. Those are in the site's report."
)
LATE_SCANS = (
    "A phone or a device with no signal sends its visits later, and they count by when it says that they "
    "were made. These verdicts and flags rest on visits that arrived over 2 minutes late, or whose time is "
    "uncertain."
)
_MOST_SCANS_SAID = 30


def chosen_guard(report: Report) -> GuardFigures | None:
    return report.guards[0] if report.guard else None


def columns(report: Report) -> dict[str, str]:
    """The heading of each field of `GuardFigures` that this site has a use for."""
    headings = {"visits": "Visits"}
    if any(item.kind.is_a_check_call for item in report.items):
        headings["ok_calls"] = "“I'm OK”"
    if report.routes:
        headings["rounds_walked"] = "Rounds walked"
        headings["rounds_shared"] = "Rounds shared"
        headings["round_points"] = "Points on rounds"
    headings |= {"late_scans": "Late scans", "verdicts_changed": "Verdicts changed"}
    if report.guard or report.actions:
        headings |= {"unread_photos": "Unreadable photos", "actions": "Actions"}
    return headings


def how_counted(report: Report) -> list[str]:
    sentences = [ONE_GUARD if report.guard else ONLY_WHAT_WAS_DONE]
    if report.routes:
        sentences.append(ROUNDS_COUNTED)
    in_all = sum(item.visits for item in report.items if not item.kind.is_pinged)
    unnamed = in_all - sum(guard.visits + guard.ok_calls for guard in report.guards)
    if unnamed > 0 and not report.guard:
        sentences.append("1 visit names nobody." if unnamed == 1 else f"{unnamed:,} visits name nobody.")
    return [*sentences, *_proofs(report.guards)]


def _proofs(guards: list[GuardFigures]) -> list[str]:
    """How many scans had each proof, and who made those that had only a link."""
    by_photo = sum(guard.scans_by_photo for guard in guards)
    by_link = [f"{each.scans_by_link:,} by {isolated(each.name)}" for each in guards if each.scans_by_link]
    sentences = [f"Scans with a photograph of the label: {by_photo:,}."] if by_photo else []
    if by_link:
        sentences.append(f"Scans by the label's link, with no photograph: {', '.join(by_link)}.")
    return sentences


def change(changed: ChangedVerdict) -> str:
    noun = "scan" if all(scan.how == "tag" for scan in changed.scans) else "visit"
    it = f"this {noun}" if len(changed.scans) == 1 else f"these {len(changed.scans):,} {noun}s"
    without = ROUND_WORDS[changed.without]
    if changed.verdict == changed.without:
        has, would_have = _flags(changed.flags), _flags(changed.flags_without)
        return f"The round has {has}. Without {it} it would have {would_have}."
    if changed.round:
        return f"The round is “{ROUND_WORDS[changed.verdict]}”. Without {it} it would be “{without}”."
    if changed.verdict is None:
        return f"There is no lapse. Without {it} there would be one, “{without}”."
    return f"The lapse is “{ROUND_WORDS[changed.verdict]}”. Without {it} it would be “{without}”."


def _flags(flags: list[Flag]) -> str:
    named = " and ".join(f"“{FLAG_WORDS[flag]}”" for flag in flags)
    return f"the flag{'s' if len(flags) > 1 else ''} {named}" if flags else "no flag"


def late_scans(changed: ChangedVerdict, zone: tzinfo, names: Mapping[str, str]) -> list[str]:
    """A sentence for each of its first visits. A camera's backlog may hold hundreds."""
    said = [late_scan(scan, changed.due_at, zone, names) for scan in changed.scans[:_MOST_SCANS_SAID]]
    rest = len(changed.scans) - len(said)
    return [*said, f"The CSV has the other {rest:,}."] if rest else said


def late_scan(scan: LateScan, due_at: int, zone: tzinfo, names: Mapping[str, str]) -> str:
    where = isolated(names.get(scan.checkpoint, scan.checkpoint))
    what = made_by(scan.how, scan.by) if scan.by else VISIT_WORDS[scan.how]
    said = f"{where}: {what}, {when(scan.at, zone)}. "
    if scan.time_uncertain:
        said += f"{TIME_UNCERTAIN} "
    said += f"It arrived at {when(scan.received_at, zone, beside=scan.at)}, "
    if scan.received_at > due_at:
        said += f"{say_duration(scan.received_at - due_at)} past the due time"
    else:
        said += "still before the due time"
    return f"{said}, {say_sender(isolated(scan.sent_by))}." if scan.sent_by else f"{said}."


def not_examined(report: Report) -> str | None:
    if not report.late_rounds_not_examined:
        return None
    return (
        f"Earlier rounds with late scans that were not examined: {report.late_rounds_not_examined:,}. "
        "Choose one route or a shorter period to see those."
    )


def part_in(round: GuardRound) -> str:
    said = f"Visited {round.his:,} of its {round.points:,} points."
    if round.others:
        return (
            f"{said} Shared with {', '.join(map(isolated, round.others))}; {round.visited:,} visited in all."
        )
    if round.visited > round.his:
        return f"{said} With visits that name nobody, {round.visited:,} visited in all."
    return said


def visit_notes(visit: VisitView, zone: tzinfo) -> str:
    notes = [f"{HOW_WORDS[visit.how]} {PROOF_WORDS.get(visit.proof, '')}".strip()]
    notes += lateness(visit.at, visit.received_at, visit.time_uncertain, zone)
    if visit.far_metres:
        notes.append(f"{say_metres(visit.far_metres)} from the point")
    if visit.sent_by:
        notes.append(say_sender(isolated(visit.sent_by)))
    return ", ".join(notes)


def visits_left_out(report: Report) -> str | None:
    in_all = sum(guard.visits + guard.ok_calls for guard in report.guards)
    return _left_out(len(report.visits), in_all, "visits")


def actions_left_out(report: Report) -> str | None:
    in_all = sum(guard.actions + guard.unread_photos for guard in report.guards)
    return _left_out(len(report.actions), in_all, "actions")


def rounds_left_out(report: Report) -> str | None:
    (guard,) = report.guards
    if sum(round.his for round in report.guard_rounds) == guard.round_points:
        return None
    return f"These are the latest {len(report.guard_rounds):,}. The CSV of rounds has them all."


def _left_out(shown: int, in_all: int, what: str) -> str | None:
    if shown >= in_all:
        return None
    return f"These are the latest {shown:,} of {in_all:,}. The CSV of {what} has them all."
