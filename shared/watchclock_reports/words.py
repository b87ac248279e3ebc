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
from watchclock_shared.text.counts import say_list, say_number
from watchclock_shared.text.labels import CAUSE_WORDS, VERDICT_WORDS
from watchclock_shared.text.language import Labels, later, say, say_counted
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import commas, headed, quoted, spaced, with_aside, with_stop
from watchclock_shared.text.times import say_clock, say_date, say_duration, say_range, say_stamp, say_time
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.instants import local
from watchclock_shared.vocabulary import Cause, How, VisitProof

HourClass = Literal["missed", "unverified", "excused", "blind", "visited", "quiet", "off"]

HOUR_WORDS: Labels[HourClass] = Labels(
    {
        "missed": later("Missed"),
        "unverified": later("Cannot tell"),
        "excused": later("Excused"),
        "blind": later("Blind time"),
        "visited": later("Visited"),
        "quiet": later("No visit, none overdue"),
        "off": later("Off duty or no record"),
    }
)
DASH = "–"

_MADE_BY: dict[How, str] = {
    "device": later("by {name}"),
    "tag": later("scanned by {name}"),
    "phone": later("“I'm OK” from {name}"),
    "action": later("a sign of life from {name}"),
}
_DEVICE_TIME = later("device time {time}")
_ARRIVED = later("arrived {time}")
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
        return say_range(say_stamp(start, zone), say_end(until, zone))
    last = end - timedelta(days=1)
    if first.date() == last.date():
        return say_date(first)
    is_one_month = end.day == 1 and first.date() == last.date().replace(day=1)
    if is_one_month:
        return say_date(first, "yMMMM")
    return say_range(say_date(first), say_date(last))


def from_to(start: int, end: int | None, zone: tzinfo) -> str:
    """`Mon 9 Mar 2026 22:05 to 23:40`."""
    if end is None:
        return say("{start} to now", start=say_stamp(start, zone))
    return say_range(say_stamp(start, zone), say_time(end, zone, start))


def excerpt(text: str, longest: int) -> str:
    """What someone wrote, on one line and in quotation marks, cut short if it is long."""
    text = " ".join(text.split())
    return quoted(isolated(text if len(text) <= longest else f"{text[:longest].rstrip()}…"))


def percent(share: float | None) -> str:
    """A share as a percentage. Only a perfect figure reads 100%."""
    if share is None:
        return DASH
    if share >= 1:
        return "100%"
    return f"{say_number(min(share * 100, 99.9), 1)}%"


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
        named.append((say("{route} (whole route)", route=routes.get(each.route, each.route)), mute))
    return sorted(named, key=lambda pair: pair[1].start)


def blinded(outage: Outage) -> str:
    if outage.cause == "web_down":
        return say("Points visited by phone")
    return outage.device or say("The whole site")


def lapse_length(lapse: Lapse, as_of: int) -> int:
    end = as_of if lapse.end is None else lapse.end
    return end - lapse.start


def evidence(lapse: Lapse, zone: tzinfo, names: Mapping[str, str] | None = None) -> list[str]:
    """Why a lapse has its verdict. `names` turns the id of a covering checkpoint into its name."""
    names = names or {}
    return [
        _beginning(lapse, zone, names),
        _ending(lapse, zone, names),
        *say_unwatched(lapse.blind, lapse.doubtful, zone),
        *_mutes(lapse.mutes, zone),
        _watched(lapse),
        *excuses(lapse, zone),
    ]


def _beginning(lapse: Lapse, zone: tzinfo, names: Mapping[str, str]) -> str:
    if lapse.visit_before:
        return say("Visit before: {visit}.", visit=_visit(lapse.visit_before, zone, names))
    return say("Began {time}, when duty started or the checkpoint was set up.", time=when(lapse.start, zone))


def _ending(lapse: Lapse, zone: tzinfo, names: Mapping[str, str]) -> str:
    if lapse.visit_after:
        return say("Visit after: {visit}.", visit=_visit(lapse.visit_after, zone, names))
    if lapse.end is None:
        return say("No visit since: the gap is still running.")
    return say(
        "Ended {time} with no visit, when duty ended or the checkpoint was removed.",
        time=when(lapse.end, zone),
    )


def _visit(visit: Visit, zone: tzinfo, names: Mapping[str, str]) -> str:
    said = when(visit.at, zone)
    if visit.until and visit.until > visit.at:
        said = say("{start} until {end}", start=said, end=when(visit.until, zone, beside=visit.at))
    if visit.via and visit.how != "action":
        place = isolated(names.get(visit.via, visit.via))
        said = say("{time} at {place}, which covers this point", time=said, place=place)
    return with_aside(
        commas(said, visit.by and made_by(visit.how, visit.by, visit.proof)),
        commas(*_other_times(visit, zone), visit.sent_by and say_sender(isolated(visit.sent_by))),
    )


def made_by(how: How | None, name: str, proof: VisitProof | None = None) -> str:
    """Who made a visit and how, such as `scanned by Aisha, by a link`."""
    return commas(say(_MADE_BY[how or "device"], name=isolated(name)), PROOF_WORDS.get(proof))


def lateness(at: int, received_at: int | None, time_uncertain: bool, zone: tzinfo) -> list[str]:
    """The notes for a visit whose time only its sender vouches for."""
    notes = [say("time uncertain")] if time_uncertain else []
    if received_at and was_sent_late(at, received_at):
        notes.append(say("arrived late, at {time}", time=when(received_at, zone, beside=at)))
    return notes


def _other_times(visit: Visit, zone: tzinfo) -> list[str]:
    if visit.how != "device":
        return lateness(visit.at, visit.received_at, visit.time_uncertain, zone)
    readings = {
        words: at
        for words, at in ((_DEVICE_TIME, visit.device_time), (_ARRIVED, visit.received_at))
        if at is not None
    }
    if any(abs(at - visit.at) >= _NOTABLE_DIFFERENCE for at in readings.values()):
        return [say(words, time=when(at, zone, beside=visit.at)) for words, at in readings.items()]
    return []


def say_unwatched(blind: list[Stretch], doubtful: list[Stretch], zone: tzinfo) -> list[str]:
    return [*_stretches(say("Blind"), blind, zone), *_stretches(say("Doubtful"), doubtful, zone)]


def _stretches(label: str, stretches: list[Stretch], zone: tzinfo) -> list[str]:
    if len(stretches) > _MOST_LISTED:
        return _summed_by_cause(label, stretches)
    return [
        say(
            "{label} {span}: {cause}.",
            label=label,
            span=_span(each.start, each.end, zone),
            cause=CAUSE_WORDS[each.cause],
        )
        for each in stretches
    ]


def _summed_by_cause(label: str, stretches: list[Stretch]) -> list[str]:
    counts = Counter(stretch.cause for stretch in stretches)
    lengths: Counter[Cause] = Counter()
    for stretch in stretches:
        lengths[stretch.cause] += stretch.end - stretch.start
    return [
        say(
            "{label} {how_often}, {duration} in all: {cause}.",
            label=label,
            how_often=how_often(counts[cause]),
            duration=say_duration(length),
            cause=CAUSE_WORDS[cause],
        )
        for cause, length in lengths.most_common()
    ]


def how_often(count: int) -> str:
    return say_counted("once", "{count} times", count)


def _mutes(mutes: list[Mute], zone: tzinfo) -> list[str]:
    sentences = [say_mute(mute, zone) for mute in mutes[:_MOST_LISTED]]
    if len(mutes) > _MOST_LISTED:
        sentences.append(say("Further mutes or breaks: {count}.", count=len(mutes) - _MOST_LISTED))
    return sentences


def muted_by(mute: Mute, name: str) -> str:
    return say("Break taken by {name}", name=name) if mute.is_break else say("Muted by {name}", name=name)


def reason_for(mute: Mute) -> str:
    """A break has no reason but the one that Watchclock wrote for it."""
    return say("Break") if mute.is_break else isolated(mute.reason)


def say_mute(mute: Mute, zone: tzinfo) -> str:
    said = commas(muted_by(mute, isolated(mute.author)), _span(mute.start, mute.end, zone))
    return with_stop(headed(said, quoted(reason_for(mute))) if mute.reason else said)


def _watched(lapse: Lapse) -> str:
    longest = say_duration(lapse.longest_watched_seconds * SECOND)
    threshold = say_duration(lapse.threshold_seconds * SECOND)
    if lapse.first_verdict != "missed":
        return say(
            "Longest unbroken watched stretch: {duration}, within the threshold of {threshold}.",
            duration=longest,
            threshold=threshold,
        )
    if longest == threshold:
        # Rounded, the two would read alike and seem to contradict the verdict.
        excess = some_time((lapse.longest_watched_seconds - lapse.threshold_seconds) * SECOND)
        return say(
            "Longest unbroken watched stretch: {duration} more than the threshold of {threshold}.",
            duration=excess,
            threshold=threshold,
        )
    return say(
        "Longest unbroken watched stretch: {duration}, over the threshold of {threshold}.",
        duration=longest,
        threshold=threshold,
    )


def some_time(duration: int) -> str:
    """A duration that is known not to be nothing."""
    return (
        say_duration(duration)
        if duration >= SECOND
        else say("under {duration}", duration=say_duration(SECOND))
    )


def excuses(lapse: Lapse, zone: tzinfo) -> list[str]:
    """Every one that it was given, oldest first, with the first verdict if one of them stands."""
    sentences = [say_excuse(each, zone) for each in lapse.excuses]
    if lapse.excuse:
        sentences.append(
            say("The first verdict was “{verdict}”.", verdict=VERDICT_WORDS[lapse.first_verdict])
        )
    return sentences


def say_excuse(excuse: Excuse, zone: tzinfo) -> str:
    said = say(
        "Excused by {name} on {time}: “{reason}”.",
        name=isolated(excuse.author),
        time=when(excuse.at, zone),
        reason=isolated(excuse.reason),
    )
    if excuse.taken_back_at is None:
        return said
    taker = isolated(excuse.taken_back_by or "")
    return spaced(
        said, say("Taken back by {name} on {time}.", name=taker, time=when(excuse.taken_back_at, zone))
    )


def _span(start: int, end: int, zone: tzinfo) -> str:
    return with_aside(say_range(when(start, zone), when(end, zone, beside=start)), say_duration(end - start))


def when(at: int, zone: tzinfo, beside: int | None = None) -> str:
    """A time to the second.

    The date is left out if it is that of `beside`, and the year is added if it is not.
    """
    moment = local(at, zone)
    other = moment if beside is None else local(beside, zone)
    if beside is not None and other.date() == moment.date():
        return say_clock(at, zone, seconds=True)
    return say_stamp(at, zone, seconds=True, parts="MMMd" if other.year == moment.year else "yMMMd")


def on_duty(judged: Judged) -> list[str]:
    """One sentence, or none. It says who was signed on, and not who made or missed a visit."""
    names = say_list(map(isolated, judged.on_duty))
    return [with_stop(say("On duty: {names}", names=names))] if names else []


def reasons(judged: Judged, zone: tzinfo) -> list[str]:
    return [say_reason(each, zone) for each in judged.reasons]


def say_reason(given: GuardReason, zone: tzinfo) -> str:
    return say(
        "Reason given by {name} on {time}: “{reason}”.",
        name=isolated(given.author),
        time=when(given.at, zone),
        reason=isolated(given.reason),
    )
