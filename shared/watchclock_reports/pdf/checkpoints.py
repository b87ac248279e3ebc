"""The PDF's tables of figures, with a row for each checkpoint and each job."""

from dataclasses import dataclass, replace

from watchclock_reports.compliance import SaidCompliance, say_compliance
from watchclock_reports.remarks import JOBS_APART, WELFARE_APART, tabled
from watchclock_reports.words import DASH, isolated, percent
from watchclock_reports.worst import worst_checkpoints
from watchclock_shared.features.reports.messages import Figures, Report
from watchclock_shared.text.times import say_duration
from watchclock_shared.time.durations import SECOND

MOST_CHECKPOINTS = 1000


@dataclass
class FigureRow:
    name: str
    threshold: str
    visits: str
    covered_visits: str | None
    missed: str
    unverified: str
    excused: str
    longest_gap: str
    watched: str
    compliance: SaidCompliance
    carried_over: str | None


@dataclass
class Checkpoints:
    points: list[FigureRow]
    """Patrol points and posts."""
    total: FigureRow
    jobs: list[FigureRow]
    jobs_apart: str | None
    """A sentence that says that the total leaves jobs out, if it does."""
    welfare: list[FigureRow]
    welfare_apart: str
    left_out: str | None
    """A sentence that says how many are not shown, if any."""


def checkpoints_of(report: Report) -> Checkpoints:
    listed = tabled(report)
    shown = worst_checkpoints(listed, MOST_CHECKPOINTS)
    left_out = None
    if len(shown) < len(listed):
        left_out = (
            f"These are the worst {len(shown):,} of {len(listed):,} checkpoints, most missed first. "
            f"The other {len(listed) - len(shown):,} are in the CSV, and the totals include them."
        )
    return Checkpoints(
        points=[figure_row(item) for item in shown if item.kind.is_a_place],
        total=figure_row(replace(report.total, name="All checkpoints")),
        jobs=[figure_row(item) for item in shown if item.kind.is_pinged],
        jobs_apart=JOBS_APART if any(item.kind.is_pinged and not item.in_total for item in listed) else None,
        welfare=[figure_row(item) for item in listed if item.kind.is_a_check_call],
        welfare_apart=WELFARE_APART,
        left_out=left_out,
    )


def figure_row(item: Figures) -> FigureRow:
    row = FigureRow(
        name=isolated(item.name),
        threshold=say_duration(item.threshold_seconds * SECOND) if item.threshold_seconds else "",
        visits=f"{item.visits:,}",
        covered_visits=f"+{item.covered_visits:,}" if item.covered_visits else None,
        missed=f"{item.missed:,}",
        unverified=f"{item.unverified:,}",
        excused=f"{item.excused:,}",
        longest_gap=say_duration(item.longest_gap_seconds * SECOND) if item.longest_gap_seconds else DASH,
        watched=percent(item.watched_share),
        compliance=say_compliance(item),
        carried_over=f"{item.carried_over:,} carried over" if item.carried_over else None,
    )
    if item.is_only_on_routes:
        return replace(row, threshold="Rounds only", missed=DASH, unverified=DASH, excused=DASH)
    return row
