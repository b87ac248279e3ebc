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
from watchclock_shared.text.counts import say_list
from watchclock_shared.text.language import Labels, later, say, say_counted
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import commas, headed, quoted, spaced, with_stop
from watchclock_shared.text.times import say_duration
from watchclock_shared.vocabulary import How

from .words import lateness, made_by, when

HOW_WORDS: Labels[How] = Labels(
    {
        "device": later("Device"),
        "tag": later("Scanned"),
        "phone": later("“I'm OK”"),
        "action": later("Sign of life"),
    }
)
ONLY_WHAT_WAS_DONE = later(
    "This counts what each person did. A visit that nobody made has no name on it, so no missed round or "
    "lapse is counted against anyone here."
)
ROUNDS_COUNTED = later(
    "Rounds walked were done and name nobody else. Rounds shared were done with someone else."
)
ONE_GUARD = later(
    "This is what one person did. It does not say whose turn it was, so it puts no missed round or lapse "
    "down to anyone. Those are in the site's report."
)
LATE_SCANS = later(
    "A phone or a device with no signal sends its visits later, and they count by when it says that they "
    "were made. These verdicts and flags rest on visits that arrived over 2 minutes late, or whose time is "
    "uncertain."
)
_MOST_SCANS_SAID = 30


def chosen_guard(report: Report) -> GuardFigures | None:
    return report.guards[0] if report.guard else None


def columns(report: Report) -> dict[str, str]:
    """The heading of each field of `GuardFigures` that this site has a use for."""
    headings = {"visits": say("Visits")}
    if any(item.kind.is_a_check_call for item in report.items):
        headings["ok_calls"] = say("“I'm OK”")
    if report.routes:
        headings["rounds_walked"] = say("Rounds walked")
        headings["rounds_shared"] = say("Rounds shared")
        headings["round_points"] = say("Points on rounds")
    headings |= {"late_scans": say("Late scans"), "verdicts_changed": say("Verdicts changed")}
    if report.guard or report.actions:
        headings |= {"unread_photos": say("Unreadable photos"), "actions": say("Actions")}
    return headings


def how_counted(report: Report) -> list[str]:
    sentences = [say(ONE_GUARD if report.guard else ONLY_WHAT_WAS_DONE)]
    if report.routes:
        sentences.append(say(ROUNDS_COUNTED))
    in_all = sum(item.visits for item in report.items if not item.kind.is_pinged)
    unnamed = in_all - sum(guard.visits + guard.ok_calls for guard in report.guards)
    if unnamed > 0 and not report.guard:
        sentences.append(say_counted("{count} visit names nobody.", "{count} visits name nobody.", unnamed))
    return [*sentences, *_proofs(report.guards)]


def _proofs(guards: list[GuardFigures]) -> list[str]:
    """How many scans had each proof, and who made those that had only a link."""
    by_photo = sum(guard.scans_by_photo for guard in guards)
    by_link = [
        say("{count} by {name}", count=each.scans_by_link, name=isolated(each.name))
        for each in guards
        if each.scans_by_link
    ]
    sentences = [say("Scans with a photograph of the label: {count}.", count=by_photo)] if by_photo else []
    if by_link:
        sentences.append(
            say("Scans by the label's link, with no photograph: {counts}.", counts=commas(*by_link))
        )
    return sentences


def change(changed: ChangedVerdict) -> str:
    count = len(changed.scans)
    scans = say_counted("this visit", "these {count} visits", count)
    if all(scan.how == "tag" for scan in changed.scans):
        scans = say_counted("this scan", "these {count} scans", count)
    if changed.verdict == changed.without:
        flags = {"flags": _flags(changed.flags), "others": _flags(changed.flags_without)}
        return say("The round has {flags}. Without {scans} it would have {others}.", scans=scans, **flags)
    without = {"scans": scans, "other": ROUND_WORDS[changed.without]}
    verdict = ROUND_WORDS[changed.verdict]
    if changed.round:
        return say(
            "The round is “{verdict}”. Without {scans} it would be “{other}”.", verdict=verdict, **without
        )
    if changed.verdict is None:
        return say("There is no lapse. Without {scans} there would be one, “{other}”.", **without)
    return say("The lapse is “{verdict}”. Without {scans} it would be “{other}”.", verdict=verdict, **without)


def _flags(flags: list[Flag]) -> str:
    named = say_list(quoted(FLAG_WORDS[flag]) for flag in flags)
    return (
        say_counted("the flag {flags}", "the flags {flags}", len(flags), flags=named)
        if flags
        else say("no flag")
    )


def late_scans(changed: ChangedVerdict, zone: tzinfo, names: Mapping[str, str]) -> list[str]:
    """A sentence for each of its first visits. A camera's backlog may hold hundreds."""
    said = [late_scan(scan, changed.due_at, zone, names) for scan in changed.scans[:_MOST_SCANS_SAID]]
    rest = len(changed.scans) - len(said)
    return [*said, say("The CSV has the other {count}.", count=rest)] if rest else said


def late_scan(scan: LateScan, due_at: int, zone: tzinfo, names: Mapping[str, str]) -> str:
    where = isolated(names.get(scan.checkpoint, scan.checkpoint))
    what = made_by(scan.how, scan.by) if scan.by else VISIT_WORDS[scan.how]
    how_late = say("still before the due time")
    if scan.received_at > due_at:
        how_late = say("{duration} past the due time", duration=say_duration(scan.received_at - due_at))
    arrived = say("It arrived at {time}", time=when(scan.received_at, zone, beside=scan.at))
    return spaced(
        with_stop(headed(where, commas(what, when(scan.at, zone)))),
        TIME_UNCERTAIN if scan.time_uncertain else None,
        with_stop(commas(arrived, how_late, scan.sent_by and say_sender(isolated(scan.sent_by)))),
    )


def not_examined(report: Report) -> str | None:
    if not report.late_rounds_not_examined:
        return None
    return say(
        "Earlier rounds with late scans that were not examined: {count}. "
        "Choose one route or a shorter period to see those.",
        count=report.late_rounds_not_examined,
    )


def part_in(round: GuardRound) -> str:
    said = say_counted(
        "Visited {some} of its {count} points.",
        "Visited {some} of its {count} points.",
        round.points,
        some=round.his,
    )
    if round.others:
        others = say_list(map(isolated, round.others))
        return spaced(
            said, say("Shared with {names}; {count} visited in all.", names=others, count=round.visited)
        )
    if round.visited > round.his:
        return spaced(said, say("With visits that name nobody, {count} visited in all.", count=round.visited))
    return said


def visit_notes(visit: VisitView, zone: tzinfo) -> str:
    return commas(
        spaced(HOW_WORDS[visit.how], PROOF_WORDS.get(visit.proof)),
        *lateness(visit.at, visit.received_at, visit.time_uncertain, zone),
        say("{distance} from the point", distance=say_metres(visit.far_metres)) if visit.far_metres else None,
        visit.sent_by and say_sender(isolated(visit.sent_by)),
    )


def visits_left_out(report: Report) -> str | None:
    in_all = sum(guard.visits + guard.ok_calls for guard in report.guards)
    return _left_out(len(report.visits), in_all, say("The CSV of visits has them all."))


def actions_left_out(report: Report) -> str | None:
    in_all = sum(guard.actions + guard.unread_photos for guard in report.guards)
    return _left_out(len(report.actions), in_all, say("The CSV of actions has them all."))


def rounds_left_out(report: Report) -> str | None:
    (guard,) = report.guards
    if sum(round.his for round in report.guard_rounds) == guard.round_points:
        return None
    return say(
        "These are the latest {shown}. The CSV of rounds has them all.", shown=len(report.guard_rounds)
    )


def _left_out(shown: int, in_all: int, where_the_rest_are: str) -> str | None:
    if shown >= in_all:
        return None
    return spaced(say("These are the latest {shown} of {all}.", shown=shown, all=in_all), where_the_rest_are)
