"""The report as its reader gets it: page one, and an annex of sections.

The page, the PDF and the mail only draw this. They choose no words and work nothing out, so they cannot
disagree. To add a section, make a `Section` and list it here.
"""

from dataclasses import dataclass
from typing import Any

from watchclock_reports.remarks import has_begun
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.sent_reports.messages import Changes

from . import activity, checkpoints, people, record, rounds
from .changes import changes_section
from .front_page import FrontPage, front_page
from .glossary import glossary
from .parts import Section


@dataclass(frozen=True)
class Document:
    front: FrontPage
    annex: list[Section[Any]]  # none is empty


def document_of(report: Report, changes: Changes | None = None) -> Document:
    """`changes` are for a report that sends itself, and are about the periods before."""
    changes = changes or Changes()
    sections = _annex(report, changes) if has_begun(report) else []
    return Document(front_page(report, changes), [each for each in sections if each.items])


def _annex(report: Report, changes: Changes) -> list[Section[Any]]:
    if report.guard:
        # The site's verdicts are left out, since under one person's name they would read as his.
        return [
            people.late_visits(report),
            people.his_rounds(report),
            people.his_visits(report),
            people.actions(report),
            activity.entries(report),
        ]
    return [
        changes_section(report, changes),
        activity.entries_released_since(report, changes),
        activity.entries(report),
        rounds.not_done(report),
        record.lapses(report),
        record.carried_over(report),
        activity.shortfalls(report),
        activity.drills(report),
        activity.signed_on(report),
        activity.log(report),
        rounds.routes(report),
        *rounds.grids(report),
        checkpoints.places(report),
        checkpoints.jobs(report),
        checkpoints.welfare_checks(report),
        checkpoints.day_by_hour(report),
        people.by_guard(report),
        people.late_visits(report),
        record.withdrawals(report),
        record.mutes(report),
        record.outages(report),
        people.actions(report),
        glossary(report),
    ]
