"""The parts of a patrol report in plain words, the same on screen, in the CSV and in the PDF."""

from collections import Counter
from collections.abc import Mapping
from datetime import time, timedelta, tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

from watchclock_shared.features.checkpoints.words import PROOF_WORDS, say_sender, was_sent_late
from watchclock_shared.features.history.messages import Outage
from watchclock_shared.features.reports.messages import Hour, Report
from watchclock_shared.features.reports.rounds import GridRound
from watchclock_shared.features.rounds.messages import Round, route_key
from watchclock_shared.messages.evidence import Excuse, GuardReason, Lapse, Mute, Stretch, Visit
from watchclock_shared.text.labels import CAUSE_WORDS, VERDICT_WORDS
from watchclock_shared.text.names import isolated
from watchclock_shared.text.times import say_clock, say_date, say_duration, say_stamp, say_time
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.instants import local
from watchclock_shared.vocabulary import Cause, How, VisitProof

HourClass = Literal["missed", "unverified", "excused", "blind", "visited", "quiet", "off"]

HOUR_WORDS: dict[HourClass, str] = {
    "missed": VERDICT_WORDS["missed"],
    "unverified": VERDICT_WORDS["unverified"],
    "excused": VERDICT_WORDS["excused"],
    "blind": "Blind time",
    "visited": "Visited",
    "quiet": "No visit, none overdue",
    "off": "Off duty or no record",
}
DASH = "–"

_MADE_BY: dict[How, str] = {
    "device": "by",
    "tag": "scanned by",
    "phone": "“I'm OK” from",
    "action": "a sign of life from",
}
_MOST_LISTED = 5
# Devices send whole seconds and requests take a moment, so a smaller difference is no evidence.
_NOTABLE_DIFFERENCE = 2 * SECOND

Judged = Lapse | Round | GridRound


def period(report: Report) -> str:
    return say_period(report.start, report.end, ZoneInfo(report.timezone))


def say_period(start: int, until: int, zone: tzinfo) -> str:
    """`March 2026`, `Mon 9 Mar 2026`, a range of whole days with both included, or of times."""
    first = local(start, zone)
    end = local(until, zone)
    is_whole_days = first < end and first.time() == end.time() == time.min
    if not is_whole_days:
        say_end = say_clock if first.date() == end.date() else say_stamp
        return f"{say_stamp(start, zone)} to {say_end(until, zone)}"
    last = end - timedelta(days=1)
    if first.date() == last.date():
        return say_date(first)
    is_one_month = end.day == 1 and first.date() == last.date().replace(day=1)
    if is_one_month:
        return f"{first:%B %Y}"
    return f"{say_date(first)} to {say_date(last)}"


def from_to(start: int, end: int | None, zone: tzinfo) -> str:
    """`Mon 9 Mar 2026 22:05 to 23:40`."""
    until = "now" if end is None else say_time(end, zone, start)
    return f"{say_stamp(start, zone)} to {until}"


def excerpt(text: str, longest: int) -> str:
    """What someone wrote, on one line and in quotation marks, cut short if it is long."""
    text = " ".join(text.split())
    return f"“{isolated(text if len(text) <= longest else f'{text[:longest].rstrip()}…')}”"


def as_a_start(words: str) -> str:
    """Those words with a capital first letter, and the rest as they are."""
    return words[:1].upper() + words[1:]


def percent(share: float | None) -> str:
    """A share as a percentage. Only a perfect figure reads 100%."""
    if share is None:
        return DASH
    if share >= 1:
        return "100%"
    return f"{min(share * 100, 99.9):.1f}%"


def hour_class(hour: Hour) -> HourClass:
    """The worst that happened in that hour."""
    if hour.missed:
        return "missed"
    if hour.unverified:
        return "unverified"
    if hour.excused:
        return "excused"
    if hour.blind:
        return "blind"
    if hour.visits:
        return "visited"
    return "quiet" if hour.on_duty else "off"


def checkpoint_names(report: Report) -> dict[str, str]:
    return {item.checkpoint: item.name for item in report.items}


def route_names(report: Report) -> dict[str, str]:
    return {route.route: route.name for route in report.routes}


def named_mutes(report: Report) -> list[tuple[str, Mute]]:
    """Those of checkpoints and of routes, oldest first, each with the name of what was muted."""
    checkpoints = checkpoint_names(report)
    routes = route_names(report)
    named = [(checkpoints.get(mute.checkpoint, mute.checkpoint), mute) for mute in report.mutes]
    for each in report.route_mutes:
        mute = Mute(route_key(each.route), each.start, each.end, each.author, each.reason, is_break=False)
        named.append((f"{routes.get(each.route, each.route)} (whole route)", mute))
    return sorted(named, key=lambda pair: pair[1].start)


def blinded(outage: Outage) -> str:
    if outage.cause == "web_down":
        return "Points visited by phone"
    return outage.device or "The whole site"


def lapse_length(lapse: Lapse, as_of: int) -> int:
    end = as_of if lapse.end is None else lapse.end
    return end - lapse.start


def evidence(lapse: Lapse, zone: tzinfo, names: Mapping[str, str] | None = None) -> list[str]:
    """Why a lapse has its verdict. `names` turns the id of a covering checkpoint into its name."""
    names = names or {}
    return [
        _beginning(lapse, zone, names),
        _ending(lapse, zone, names),
        *say_stretches("Blind", lapse.blind, zone),
        *say_stretches("Doubtful", lapse.doubtful, zone),
        *_mutes(lapse.mutes, zone),
        _watched(lapse),
        *excuses(lapse, zone),
    ]


def _beginning(lapse: Lapse, zone: tzinfo, names: Mapping[str, str]) -> str:
    if lapse.visit_before:
        return f"Visit before: {_visit(lapse.visit_before, zone, names)}."
    return f"Began {when(lapse.start, zone)}, when duty started or the checkpoint was set up."


def _ending(lapse: Lapse, zone: tzinfo, names: Mapping[str, str]) -> str:
    if lapse.visit_after:
        return f"Visit after: {_visit(lapse.visit_after, zone, names)}."
    if lapse.end is None:
        return "No visit since: the gap is still running."
    return f"Ended {when(lapse.end, zone)} with no visit, when duty ended or the checkpoint was removed."


def _visit(visit: Visit, zone: tzinfo, names: Mapping[str, str]) -> str:
    said = when(visit.at, zone)
    if visit.until and visit.until > visit.at:
        said += f" until {when(visit.until, zone, beside=visit.at)}"
    if visit.via and visit.how != "action":
        said += f" at {isolated(names.get(visit.via, visit.via))}, which covers this point"
    if visit.by:
        said += f", {made_by(visit.how, visit.by, visit.proof)}"
    notes = _other_times(visit, zone)
    if visit.sent_by:
        notes.append(say_sender(isolated(visit.sent_by)))
    return f"{said} ({', '.join(notes)})" if notes else said


def made_by(how: How | None, name: str, proof: VisitProof | None = None) -> str:
    """Who made a visit and how, such as `scanned by Aisha, by a link`."""
    return ", ".join(filter(None, [f"{_MADE_BY[how or 'device']} {isolated(name)}", PROOF_WORDS.get(proof)]))


def lateness(at: int, received_at: int | None, time_uncertain: bool, zone: tzinfo) -> list[str]:
    """The notes for a visit whose time only its sender vouches for."""
    notes = ["time uncertain"] if time_uncertain else []
    if received_at and was_sent_late(at, received_at):
        notes.append(f"arrived late, at {when(received_at, zone, beside=at)}")
    return notes


def _other_times(visit: Visit, zone: tzinfo) -> list[str]:
    if visit.how != "device":
        return lateness(visit.at, visit.received_at, visit.time_uncertain, zone)
    other_times = {"device time": visit.device_time, "arrived": visit.received_at}
    readings = {label: at for label, at in other_times.items() if at is not None}
    if any(abs(at - visit.at) >= _NOTABLE_DIFFERENCE for at in readings.values()):
        return [f"{label} {when(at, zone, beside=visit.at)}" for label, at in readings.items()]
    return []


def say_stretches(label: str, stretches: list[Stretch], zone: tzinfo) -> list[str]:
    if len(stretches) > _MOST_LISTED:
        return _summed_by_cause(label, stretches)
    return [f"{label} {_span(each.start, each.end, zone)}: {CAUSE_WORDS[each.cause]}." for each in stretches]


def _summed_by_cause(label: str, stretches: list[Stretch]) -> list[str]:
    counts = Counter(stretch.cause for stretch in stretches)
    lengths: Counter[Cause] = Counter()
    for stretch in stretches:
        lengths[stretch.cause] += stretch.end - stretch.start
    sentences = []
    for cause, length in lengths.most_common():
        how_often = "once" if counts[cause] == 1 else f"{counts[cause]:,} times"
        sentences.append(f"{label} {how_often}, {say_duration(length)} in all: {CAUSE_WORDS[cause]}.")
    return sentences


def _mutes(mutes: list[Mute], zone: tzinfo) -> list[str]:
    sentences = [say_mute(mute, zone) for mute in mutes[:_MOST_LISTED]]
    if len(mutes) > _MOST_LISTED:
        sentences.append(f"Further mutes or breaks: {len(mutes) - _MOST_LISTED:,}.")
    return sentences


def say_mute(mute: Mute, zone: tzinfo) -> str:
    kind = "Break taken" if mute.is_break else "Muted"
    reason = f": “{isolated(mute.reason)}”" if mute.reason else ""
    return f"{kind} by {isolated(mute.author)}, {_span(mute.start, mute.end, zone)}{reason}."


def _watched(lapse: Lapse) -> str:
    longest = say_duration(lapse.longest_watched_seconds * SECOND)
    threshold = say_duration(lapse.threshold_seconds * SECOND)
    if lapse.first_verdict != "missed":
        return f"Longest unbroken watched stretch: {longest}, within the threshold of {threshold}."
    if longest == threshold:
        # Rounded, the two would read alike and seem to contradict the verdict.
        excess_seconds = lapse.longest_watched_seconds - lapse.threshold_seconds
        excess = say_duration(excess_seconds * SECOND) if excess_seconds > 0 else "under 1 s"
        return f"Longest unbroken watched stretch: {excess} more than the threshold of {threshold}."
    return f"Longest unbroken watched stretch: {longest}, over the threshold of {threshold}."


def excuses(lapse: Lapse, zone: tzinfo) -> list[str]:
    """Every one that it was given, oldest first, with the first verdict if one of them stands."""
    sentences = [say_excuse(each, zone) for each in lapse.excuses]
    if lapse.excuse:
        sentences.append(f"The first verdict was “{VERDICT_WORDS[lapse.first_verdict]}”.")
    return sentences


def say_excuse(excuse: Excuse, zone: tzinfo) -> str:
    said = f"Excused by {isolated(excuse.author)} on {when(excuse.at, zone)}: “{isolated(excuse.reason)}”."
    if excuse.taken_back_at is None:
        return said
    taker = isolated(excuse.taken_back_by or "")
    return f"{said} Taken back by {taker} on {when(excuse.taken_back_at, zone)}."


def _span(start: int, end: int, zone: tzinfo) -> str:
    return f"{when(start, zone)} to {when(end, zone, beside=start)} ({say_duration(end - start)})"


def when(at: int, zone: tzinfo, beside: int | None = None) -> str:
    """A time to the second.

    The date is left out if it is that of `beside`, and the year is added if it is not.
    """
    moment = local(at, zone)
    other = moment if beside is None else local(beside, zone)
    clock = say_clock(at, zone, seconds=True)
    if beside is not None and other.date() == moment.date():
        return clock
    year = "" if other.year == moment.year else f" {moment.year}"
    return f"{moment.day} {moment:%b}{year} {clock}"


def on_duty(judged: Judged) -> list[str]:
    """One sentence, or none. It says who was signed on, and not who made or missed a visit."""
    return [f"On duty: {', '.join(map(isolated, judged.on_duty))}."] if judged.on_duty else []


def reasons(judged: Judged, zone: tzinfo) -> list[str]:
    return [say_reason(each, zone) for each in judged.reasons]


def say_reason(given: GuardReason, zone: tzinfo) -> str:
    return f"Reason given by {isolated(given.author)} on {when(given.at, zone)}: “{isolated(given.reason)}”."
