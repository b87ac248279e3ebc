"""What a report says of its rounds as a whole, the same on screen, in the CSV and in the PDF."""

from datetime import tzinfo
from typing import Literal
from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.reports.rounds import Cell, Grid, GridRound, RouteFigures
from watchclock_shared.features.rounds.words import FLAG_WORDS, ROUND_WORDS, say_points, say_rounds
from watchclock_shared.text.counts import say_out_of, say_tally
from watchclock_shared.text.labels import VERDICT_WORDS
from watchclock_shared.text.language import Labels, later, say, say_counted
from watchclock_shared.text.names import isolated
from watchclock_shared.text.sentence import commas, headed, semicolons, with_stop
from watchclock_shared.text.times import say_clock, say_range, say_stamp, say_time
from watchclock_shared.time.instants import local

from .words import from_to

CellClass = Cell | Literal["late"]

CELL_WORDS: Labels[CellClass] = Labels(
    {
        "visited": later("Visited"),
        "late": later("Visited late"),
        "missed": later("Missed"),
        "unverified": later("Cannot tell"),
        "excused": later("Excused"),
        "open": later("Not yet"),
        "absent": later("Not on the route then"),
    }
)


def headline(figures: RouteFigures) -> str:
    """`118 of 120 rounds, 1,431 of 1,440 points`."""
    if not figures.rounds:
        return say("No round has fallen due yet") if figures.open else say("No round in this period")
    points = figures.points
    return commas(
        say_out_of(figures.done, say_rounds(figures.rounds)),
        say_out_of(points.visited, say_points(points.expected)),
    )


def working(figures: RouteFigures, report: Report) -> list[str]:
    """What the headline leaves unsaid."""
    unvisited = {words: getattr(figures.points, verdict) for verdict, words in VERDICT_WORDS.items()}
    sentences = _while_off(report)
    if listed := _counts(unvisited):
        sentences.append(say("Points not visited: {counts}.", counts=listed))
    if listed := flag_counts(figures):
        sentences.append(say("Rounds flagged: {counts}. A flag changes no verdict.", counts=listed))
    return [*sentences, *still_open(figures)]


def still_open(figures: RouteFigures) -> list[str]:
    said = say_counted(
        "{count} round can still be walked, and is not counted yet.",
        "{count} rounds can still be walked, and are not counted yet.",
        figures.open,
    )
    return [said] if figures.open else []


def _while_off(report: Report) -> list[str]:
    zone = ZoneInfo(report.timezone)
    return [
        say(
            "Watchclock was off for {rounds}, from {span}. "
            "Each counts as “cannot tell” unless it was muted, and none is listed by itself.",
            rounds=say_rounds(each.rounds),
            span=from_to(each.start, each.end, zone),
        )
        for each in report.rounds_while_off
    ]


def _count_while_off(report: Report) -> int:
    return sum(each.rounds for each in report.rounds_while_off)


def flag_counts(figures: RouteFigures) -> str:
    """`2 late, 1 too fast`, or nothing."""
    return _counts({words: getattr(figures, flag) for flag, words in FLAG_WORDS.items()})


def round_times(opens_at: int, due_at: int, zone: tzinfo) -> str:
    """`Mon 9 Mar 22:00 to 22:45`. The report's period gives the year."""
    return say_range(say_stamp(opens_at, zone, parts="MMMEd"), say_clock(due_at, zone))


def round_notes(round: GridRound) -> str:
    """What goes beside its verdict: its flags, and the verdict that an excuse replaced."""
    notes = [FLAG_WORDS[flag] for flag in round.flags]
    if any(round.received_at):
        notes.append(say("time uncertain") if round.time_uncertain else say("sent late"))
    if round.verdict != round.first_verdict:
        notes.append(say("first {verdict}", verdict=ROUND_WORDS[round.first_verdict].lower()))
    return commas(*notes)


def who_walked(round: GridRound, zone: tzinfo) -> str | None:
    """Who visited which points, unless one did them all, and both times of each visit that came late."""
    numbers: dict[str, list[int]] = {name: [] for name in round.walkers}
    late = []
    for number, (name, received_at) in enumerate(zip(round.by, round.received_at, strict=True), 1):
        if name:
            numbers[name].append(number)
        at = round.visited_at[number - 1]
        if at is not None and received_at is not None:
            late.append(
                say(
                    "point {number} made {time}, arrived {arrived}",
                    number=number,
                    time=say_clock(at, zone),
                    arrived=say_time(received_at, zone, at),
                )
            )
    sentences = (
        []
        if sole_walker(round)
        else [with_stop(headed(isolated(name), _runs(his))) for name, his in numbers.items()]
    )
    if late:
        sentences.append(say("Sent late: {visits}.", visits=semicolons(*late)))
    return " ".join(sentences) or None


def sole_walker(round: GridRound) -> str | None:
    """Whoever walked it, if it was done and by one person. Beside a miss, a name would read as blame."""
    makers = {name for name, at in zip(round.by, round.visited_at, strict=False) if at is not None}
    return makers.pop() if len(makers) == 1 and round.verdict == "done" else None


def _runs(numbers: list[int]) -> str:
    """Numbers that follow one another are given as a range."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][-1] == number - 1:
            runs[-1].append(number)
        else:
            runs.append([number])
    listed = commas(*(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs))
    return say_counted("point {numbers}", "points {numbers}", len(numbers), numbers=listed)


def drawn_cells(round: GridRound, zone: tzinfo) -> list[tuple[CellClass, str]]:
    """How each is drawn, and the time of its visit if it has one."""
    return [
        (cell, "") if at is None else ("late" if at > round.due_at else cell, f"{local(at, zone):%H:%M}")
        for cell, at in zip(round.cells, round.visited_at, strict=True)
    ]


def legend(grid: Grid) -> dict[CellClass, str]:
    """What each sort of cell means. The two rare ones are explained only to a reader who will meet them."""
    met = {cell for round in grid.rounds for cell in round.cells}
    return {
        cell: words for cell, words in CELL_WORDS.items() if cell in met or cell not in ("open", "absent")
    }


def grids_left_out(report: Report) -> str | None:
    with_rounds = len(report.grids) + report.routes_with_no_grid
    if not report.routes_with_no_grid:
        return None
    return say(
        "There is room for the grids of {shown} of {all} routes, chosen most missed "
        "first. The totals include every route, and each route's own report has its grid.",
        shown=len(report.grids),
        all=with_rounds,
    )


def rounds_left_out(grid: Grid) -> str | None:
    if not grid.left_out:
        return None
    return say(
        "These are the latest {shown} of {all} rounds. "
        "The totals include the rest, and the route's CSV of rounds has them all.",
        shown=len(grid.rounds),
        all=len(grid.rounds) + grid.left_out,
    )


def not_done_left_out(report: Report) -> str | None:
    not_done = sum(route.rounds - route.done for route in report.routes) - _count_while_off(report)
    if len(report.rounds_not_done) == not_done:
        return None
    return say(
        "These are {shown} of {all} rounds that were not done, chosen missed "
        "first, then latest first. Choose one route or a shorter period to see the rest.",
        shown=len(report.rounds_not_done),
        all=not_done,
    )


def _counts(counts: dict[str, int]) -> str:
    return commas(*(say_tally(count, words) for words, count in counts.items() if count))
