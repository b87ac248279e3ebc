"""Everything that was not done, each in one plain sentence with its excuse or reason."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from zoneinfo import ZoneInfo

from watchclock_reports.words import excerpt, lapse_length
from watchclock_shared.features.reports.messages import Figures, Report
from watchclock_shared.features.rounds.messages import GRAVEST_FIRST, Round, RoundPoint, RoundVerdict
from watchclock_shared.features.rounds.words import say_rounds
from watchclock_shared.messages.evidence import Excuse, GuardReason, Lapse, Mute, Stretch
from watchclock_shared.text.counts import say_some
from watchclock_shared.text.labels import CAUSE_WORDS
from watchclock_shared.text.language import later, say, say_counted
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import commas, spaced, with_aside, with_stop
from watchclock_shared.text.times import say_duration, say_range, say_stamp, say_time
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.instants import local

from .parts import Link
from .statements import LONGEST_QUOTE, Listing, Statement

_MOST_LISTED = 24
_MOST_NAMED = 3
_AT_A_POINT = later("no visit for {duration}, and the limit is {limit}.")
_AT_A_POST = later("nobody seen at the post for {duration}, and the limit is {limit}.")
_OF_A_JOB = later("no successful run for {duration}, and the limit is {limit}.")
_OF_A_CHECK = later("no word from the guard for {duration}, and the limit is {limit}.")


def what_went_wrong(report: Report) -> Listing:
    """The one list, worst first: by verdict, then rounds before the rest, and then the largest."""
    others = [*_while_off(report), *of_staffing(report), *of_drills(report)]
    lapses = listed_lapses(report)
    in_all: Counter[RoundVerdict | None] = Counter(lapse.verdict for lapse in lapses)
    in_all.update(each.verdict for each in chain(of_staffing(report), of_drills(report)))
    if total := report.routes_total:
        in_all.update({"missed": total.missed, "unverified": total.unverified, "excused": total.excused})

    items = {item.checkpoint: item for item in report.items}
    rounds = sorted(report.rounds_not_done, key=lambda round: round.visited / len(round.points))
    lapses.sort(key=lambda lapse: lapse.threshold_seconds * SECOND - lapse_length(lapse, report.as_of))

    def with_verdict(verdict: RoundVerdict) -> Iterator[Statement]:
        yield from (_of_round(report, round) for round in rounds if round.verdict == verdict)
        yield from (
            _of_lapse(report, lapse, items.get(lapse.checkpoint))
            for lapse in lapses
            if lapse.verdict == verdict
        )
        yield from (each for each in others if each.verdict == verdict)

    return Listing(
        title=say("What went wrong, worst first") if in_all.total() > 1 else say("What went wrong"),
        statements=list(islice(chain.from_iterable(map(with_verdict, GRAVEST_FIRST)), _MOST_LISTED)),
        in_all=in_all,
        if_empty=say("Nothing was missed."),
        section="not-done" if rounds else "lapses",
    )


def listed_lapses(report: Report) -> list[Lapse]:
    """The period's own, and those that ran into it with no excuse."""
    return [*(lapse for lapse in report.carried_over if lapse.verdict != "excused"), *report.lapses]


def say_moment(at: int, report: Report) -> str:
    """`Mon 9 Mar 22:00`. The year is given only if it is not that in which the report starts."""
    zone = ZoneInfo(report.timezone)
    is_that_year = local(at, zone).year == local(report.start, zone).year
    return say_stamp(at, zone, parts="MMMEd" if is_that_year else "yMMMEd")


def say_span(start: int, end: int | None, report: Report) -> str:
    zone = ZoneInfo(report.timezone)
    if end is None:
        return say("since {time}", time=say_moment(start, report))
    return say_range(say_moment(start, report), say_time(end, zone, start))


def _of_round(report: Report, round: Round) -> Statement:
    missed = [point for point in round.points if point.verdict == "missed"]
    unsure = [point for point in round.points if point.verdict == "unverified"]
    muted = [point for point in round.points if point.verdict == "excused"]
    not_visited = missed if round.verdict == "missed" else [*missed, *muted]
    clauses = []
    if len(not_visited) == len(round.points):
        clauses.append(say("no point was visited"))
    elif not_visited:
        some = say_counted(
            "{count} of {all} points was not visited",
            "{count} of {all} points were not visited",
            len(not_visited),
            all=len(round.points),
        )
        clauses.append(with_aside(some, _names(not_visited)))
    if unsure:
        what = say("a visit to {points} may have gone unrecorded", points=_names(unsure))
        if len(unsure) == len(round.points):
            what = say("the walk may have gone unrecorded")
        stretches = [stretch for point in unsure for stretch in (*point.blind, *point.doubtful)]
        clauses.append(with_aside(what, _main_cause(stretches)))
    excuse = (
        (round.excuse or next((point.mute for point in muted), None)) if round.verdict == "excused" else None
    )
    said = (
        say("{first}, and {second}", first=clauses[0], second=clauses[1]) if clauses[1:] else "".join(clauses)
    )
    return Statement(
        subject=commas(isolated(round.name), say_moment(round.opens_at, report)),
        said=spaced(with_stop(said), *_accounts(excuse, round.reasons)),
        verdict=round.verdict,
        link=Link(f"/rounds/{round.id}", "not-done", in_period=False),
    )


def _of_lapse(report: Report, lapse: Lapse, item: Figures | None) -> Statement:
    length = say_duration(lapse_length(lapse, report.as_of))
    limit = say_duration(lapse.threshold_seconds * SECOND)
    if lapse.first_verdict == "unverified":
        unseen = say(
            "nothing was recorded for {duration}, but Watchclock could not see all of it", duration=length
        )
        said = with_stop(with_aside(unseen, _main_cause([*lapse.blind, *lapse.doubtful])))
    else:
        duration = say("just over {duration}", duration=length) if length == limit else length
        said = say(_what_was_lacking(item or report.total), duration=duration, limit=limit)
    is_carried = lapse.due_at < report.start
    excuse = (lapse.excuse or next(iter(lapse.mutes), None)) if lapse.verdict == "excused" else None
    name = item.name if item else lapse.checkpoint
    return Statement(
        subject=commas(isolated(name), say_span(lapse.start, lapse.end, report)),
        said=spaced(
            said,
            say("It began before this period.") if is_carried else None,
            *_accounts(excuse, lapse.reasons),
        ),
        verdict=lapse.verdict,
        link=Link(section="carried")
        if is_carried
        else Link(section="lapses", query={"checkpoint": lapse.checkpoint}),
    )


def _what_was_lacking(item: Figures) -> str:
    if item.kind.is_manned:
        return _AT_A_POST
    if item.kind.is_pinged:
        return _OF_A_JOB
    return _OF_A_CHECK if item.kind.is_a_check_call else _AT_A_POINT


def _while_off(report: Report) -> Iterator[Statement]:
    for each in report.rounds_while_off:
        yield Statement(
            subject=commas(say_rounds(each.rounds), say_span(each.start, each.end, report)),
            said=say("Watchclock was off, so they may have gone unrecorded."),
            verdict="unverified",
            link=Link(section="outages"),
            stands_for=each.rounds,
        )


def of_staffing(report: Report) -> Iterator[Statement]:
    for each in report.staffed.shortfalls if report.staffed else ():
        duration = say_duration(each.end - each.start)
        said = say("nobody was signed on, for {duration}", duration=duration)
        if each.guards_on:
            said = say_counted(
                "only {count} of {needed} guards was signed on, for {duration}",
                "only {count} of {needed} guards were signed on, for {duration}",
                each.guards_on,
                needed=each.guards_needed,
                duration=duration,
            )
        but = None if each.verdict == "missed" else say("but Watchclock could not take a sign-on")
        yield Statement(
            subject=commas(say("Staffing"), say_span(each.start, each.end, report)),
            said=with_stop(commas(said, but)),
            verdict=each.verdict,
            link=Link(section="unstaffed"),
        )


def of_drills(report: Report) -> Iterator[Statement]:
    for drill in report.drills_not_answered:
        why_not = say("it could not be sounded.")
        if drill.cause:
            why_not = say("it could not be sounded, because {cause}.", cause=CAUSE_WORDS[drill.cause])
        yield Statement(
            subject=commas(say("Alarm drill"), say_moment(drill.due_at, report)),
            said=say("nobody answered the test alarm.") if drill.outcome == "unanswered" else why_not,
            verdict="missed" if drill.outcome == "unanswered" else "unverified",
            link=Link("/drills", "drills"),
        )


def _names(points: Sequence[RoundPoint]) -> str:
    return say_some([isolated(point.name) for point in points[:_MOST_NAMED]], _MOST_NAMED, len(points))


def _main_cause(stretches: Sequence[Stretch]) -> str | None:
    """The cause that accounts for the most time."""
    lengths: Counter[str] = Counter()
    for stretch in stretches:
        lengths[CAUSE_WORDS[stretch.cause]] += stretch.end - stretch.start
    return next((cause for cause, _ in lengths.most_common(1)), None)


def _accounts(excuse: Excuse | Mute | None, reasons: Sequence[GuardReason]) -> list[str]:
    """Its excuse and its latest reason. The annex has any others."""
    sentences = []
    if isinstance(excuse, Mute) and excuse.is_break:
        sentences.append(say("{name} was on a break.", name=isolated(excuse.author)))
    elif excuse:
        quote = excerpt(excuse.reason, LONGEST_QUOTE)
        sentences.append(
            say("Excused by {name} (supervisor): {reason}.", name=isolated(excuse.author), reason=quote)
        )
    for each in reasons[-1:]:
        quote = excerpt(each.reason, LONGEST_QUOTE)
        sentences.append(say("Reason from {name}: {reason}.", name=isolated(each.author), reason=quote))
    return sentences
