"""The top of the PDF's first page: which report this is, and the site's figures."""

from dataclasses import dataclass
from zoneinfo import ZoneInfo

from watchclock_reports.compliance import formula, working
from watchclock_reports.guard_words import chosen_guard
from watchclock_reports.remarks import BY_THRESHOLD, NOT_BEGUN, has_begun, remarks
from watchclock_reports.words import isolated, period, route_names, stamp
from watchclock_shared.features.reports.messages import Report

from .checkpoints import FigureRow, figure_row


@dataclass
class Summary:
    site: str
    route: str | None
    """Its name, if the report was narrowed to one."""
    guard: str | None
    """His name, if the report is of what one person did."""
    period: str
    timezone: str
    as_of: str
    is_unfinished: bool
    not_begun: str | None
    """A sentence that stands for the whole report, if its period is still to come."""
    has_compliance: bool
    total: FigureRow
    working: list[str]
    formula: str
    tallies: list[str]


def summary_of(report: Report) -> Summary:
    guard = chosen_guard(report)
    return Summary(
        site=isolated(report.site),
        route=isolated(route_names(report)[report.route]) if report.route else None,
        guard=isolated(guard.name) if guard else None,
        period=period(report),
        timezone=report.timezone,
        as_of=stamp(report.as_of, ZoneInfo(report.timezone)),
        is_unfinished=has_begun(report) and report.as_of < report.end,
        not_begun=None if has_begun(report) else NOT_BEGUN,
        has_compliance=report.total.compliance_at_least is not None,
        total=figure_row(report.total),
        working=[*([BY_THRESHOLD] if report.routes else []), *working(report), *remarks(report)],
        formula=formula(report),
        tallies=[tally.words() for tally in report.tallies],
    )
