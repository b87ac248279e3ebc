"""Everything that was not done, each in one plain sentence with its excuse or reason."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from zoneinfo import ZoneInfo

from watchclock_reports.words import excerpt, lapse_length
from watchclock_shared.features.reports.messages import Figures, Report
from watchclock_shared.features.rounds.messages import GRAVEST_FIRST, Round, RoundPoint, RoundVerdict
from watchclock_shared.messages.evidence import Excuse, GuardReason, Lapse, Mute, Stretch
from watchclock_shared.text.counts import counted, say_some
from watchclock_shared.text.labels import CAUSE_WORDS
from watchclock_shared.text.names import isolated
from watchclock_shared.text.times import say_duration, say_time
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.instants import local

from .parts import Link
from .statements import LONGEST_QUOTE, Listing, Statement

_MOST_LISTED = 24
_MOST_NAMED = 3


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
        title="What went wrong, worst first" if in_all.total() > 1 else "What went wrong",
        statements=list(islice(chain.from_iterable(map(with_verdict, GRAVEST_FIRST)), _MOST_LISTED)),
        in_all=in_all,
        if_empty="Nothing was missed.",
        section="not-done" if rounds else "lapses",
    )


def listed_lapses(report: Report) -> list[Lapse]:
    """The period's own, and those that ran into it with no excuse."""
    return [*(lapse for lapse in report.carried_over if lapse.verdict != "excused"), *report.lapses]


def say_moment(at: int, report: Report) -> str:
    """`Mon 9 Mar 22:00`. The year is given only if it is not that in which the report starts."""
    zone = ZoneInfo(report.timezone)
    moment = local(at, zone)
    year = "" if moment.year == local(report.start, zone).year else f" {moment.year}"
    return f"{moment:%a} {moment.day} {moment:%b}{year} {say_time(at, zone, at)}"


def say_span(start: int, end: int | None, report: Report) -> str:
    zone = ZoneInfo(report.timezone)
    if end is None:
        return f"since {say_moment(start, report)}"
    return f"{say_moment(start, report)} to {say_time(end, zone, start)}"


def _of_round(report: Report, round: Round) -> Statement:
    missed = [point for point in round.points if point.verdict == "missed"]
    unsure = [point for point in round.points if point.verdict == "unverified"]
    muted = [point for point in round.points if point.verdict == "excused"]
    not_visited = missed if round.verdict == "missed" else [*missed, *muted]
    clauses = []
    if len(not_visited) == len(round.points):
        clauses.append("no point was visited")
    elif not_visited:
        verb = "was" if len(not_visited) == 1 else "were"
        clauses.append(
            f"{len(not_visited):,} of {len(round.points):,} points {verb} not visited ({_names(not_visited)})"
        )
    if unsure:
        what = "the walk" if len(unsure) == len(round.points) else f"a visit to {_names(unsure)}"
        stretches = [stretch for point in unsure for stretch in (*point.blind, *point.doubtful)]
        clauses.append(f"{what} may have gone unrecorded{_because(stretches)}")
    excuse = (
        (round.excuse or next((point.mute for point in muted), None)) if round.verdict == "excused" else None
    )
    return Statement(
        subject=f"{isolated(round.name)}, {say_moment(round.opens_at, report)}",
        said=" ".join([f"{', and '.join(clauses)}.", *_accounts(excuse, round.reasons)]),
        verdict=round.verdict,
        link=Link(f"/rounds/{round.id}", "not-done", in_period=False),
    )


def _of_lapse(report: Report, lapse: Lapse, item: Figures | None) -> Statement:
    kind = (item or report.total).kind
    lacking = "no visit"
    if kind.is_manned:
        lacking = "nobody seen at the post"
    elif kind.is_pinged:
        lacking = "no successful run"
    elif kind.is_a_check_call:
        lacking = "no word from the guard"
    length = say_duration(lapse_length(lapse, report.as_of))
    limit = say_duration(lapse.threshold_seconds * SECOND)
    said = f"{lacking} for {'just over ' if length == limit else ''}{length}, and the limit is {limit}."
    if lapse.first_verdict == "unverified":
        because = _because([*lapse.blind, *lapse.doubtful])
        said = f"nothing was recorded for {length}, but Watchclock could not see all of it{because}."
    if lapse.due_at < report.start:
        said += " It began before this period."
    excuse = (lapse.excuse or next(iter(lapse.mutes), None)) if lapse.verdict == "excused" else None
    name = item.name if item else lapse.checkpoint
    section = "carried" if lapse.due_at < report.start else "lapses"
    return Statement(
        subject=f"{isolated(name)}, {say_span(lapse.start, lapse.end, report)}",
        said=" ".join([said, *_accounts(excuse, lapse.reasons)]),
        verdict=lapse.verdict,
        link=Link(section=section, query={"checkpoint": lapse.checkpoint} if section == "lapses" else {}),
    )


def _while_off(report: Report) -> Iterator[Statement]:
    for each in report.rounds_while_off:
        yield Statement(
            subject=f"{counted(each.rounds, 'round')}, {say_span(each.start, each.end, report)}",
            said="Watchclock was off, so they may have gone unrecorded.",
            verdict="unverified",
            link=Link(section="outages"),
            stands_for=each.rounds,
        )


def of_staffing(report: Report) -> Iterator[Statement]:
    for each in report.staffed.shortfalls if report.staffed else ():
        who = f"only {each.guards_on:,} of {each.guards_needed:,} guards" if each.guards_on else "nobody"
        verb = "were" if each.guards_on > 1 else "was"
        said = f"{who} {verb} signed on, for {say_duration(each.end - each.start)}"
        yield Statement(
            subject=f"Staffing, {say_span(each.start, each.end, report)}",
            said=f"{said}."
            if each.verdict == "missed"
            else f"{said}, but Watchclock could not take a sign-on.",
            verdict=each.verdict,
            link=Link(section="unstaffed"),
        )


def of_drills(report: Report) -> Iterator[Statement]:
    for drill in report.drills_not_answered:
        why_not = f"it could not be sounded{f', because {CAUSE_WORDS[drill.cause]}' if drill.cause else ''}."
        yield Statement(
            subject=f"Alarm drill, {say_moment(drill.due_at, report)}",
            said="nobody answered the test alarm." if drill.outcome == "unanswered" else why_not,
            verdict="missed" if drill.outcome == "unanswered" else "unverified",
            link=Link("/drills", "drills"),
        )


def _names(points: Sequence[RoundPoint]) -> str:
    return say_some([isolated(point.name) for point in points[:_MOST_NAMED]], _MOST_NAMED, len(points))


def _because(stretches: Sequence[Stretch]) -> str:
    """The cause that accounts for the most time."""
    lengths: Counter[str] = Counter()
    for stretch in stretches:
        lengths[CAUSE_WORDS[stretch.cause]] += stretch.end - stretch.start
    return "".join(f" ({cause})" for cause, _ in lengths.most_common(1))


def _accounts(excuse: Excuse | Mute | None, reasons: Sequence[GuardReason]) -> list[str]:
    """Its excuse and its latest reason. The annex has any others."""
    sentences = []
    if isinstance(excuse, Mute) and excuse.is_break:
        sentences.append(f"{isolated(excuse.author)} was on a break.")
    elif excuse:
        sentences.append(
            f"Excused by {isolated(excuse.author)} (supervisor): {excerpt(excuse.reason, LONGEST_QUOTE)}."
        )
    return [
        *sentences,
        *(
            f"Reason from {isolated(each.author)}: {excerpt(each.reason, LONGEST_QUOTE)}."
            for each in reasons[-1:]
        ),
    ]
