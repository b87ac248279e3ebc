"""All that the template is given. Each field is the JSON for one of its sections.

Figures, times and sentences about them are put into words here. The template has the headings, the fixed
text and the looks. To add a section, add a field here and a function that `template/report.typ` calls.
"""

from dataclasses import dataclass

from watchclock_reports.remarks import has_compliance, has_lapses
from watchclock_shared.features.reports.messages import Report
from watchclock_shared.features.sent_reports.messages import Latecomers

from .activity import Daily, EntryRow, LateReasonRow, daily_of, entries_of, late_reasons_of, printed_entries
from .figures import Checkpoints, HeatMap, Summary, checkpoints_of, heat_map_of, summary_of
from .guards import Guards, guards_of
from .lists import (
    LapseRow,
    Listing,
    MuteRow,
    OutageRow,
    WithdrawalRow,
    carried_over_of,
    lapses_of,
    mutes_of,
    outages_of,
    withdrawals_of,
)
from .rounds import Rounds, rounds_of

# Han characters take different forms by region, and Noto Sans CJK has a family for each.
_HAN_REGIONS = {
    "Asia/Tokyo": "JP",
    "Asia/Seoul": "KR",
    "Asia/Taipei": "TC",
    "Asia/Hong_Kong": "HK",
    "Asia/Macau": "HK",
}
_SIMPLIFIED_CHINESE = "SC"


@dataclass
class Content:
    han_region: str
    summary: Summary
    rounds: Rounds | None
    has_compliance: bool
    has_lapses: bool
    checkpoints: Checkpoints
    guards: Guards | None
    heat_map: HeatMap
    carried_over: Listing[LapseRow]
    lapses: Listing[LapseRow]
    withdrawals: Listing[WithdrawalRow]
    mutes: Listing[MuteRow]
    outages: Listing[OutageRow]
    daily: Daily | None
    entries: Listing[EntryRow]
    late_entries: Listing[EntryRow]
    late_reasons: Listing[LateReasonRow]


def content_of(report: Report, late: Latecomers) -> Content:
    printed = printed_entries(report, late)
    return Content(
        han_region=_HAN_REGIONS.get(report.timezone, _SIMPLIFIED_CHINESE),
        summary=summary_of(report),
        rounds=rounds_of(report),
        has_compliance=has_compliance(report),
        has_lapses=has_lapses(report),
        checkpoints=checkpoints_of(report),
        guards=guards_of(report),
        heat_map=heat_map_of(report),
        carried_over=carried_over_of(report),
        lapses=lapses_of(report),
        withdrawals=withdrawals_of(report),
        mutes=mutes_of(report),
        outages=outages_of(report),
        daily=daily_of(report),
        entries=entries_of(report, report.entries, printed),
        late_entries=entries_of(report, late.entries, printed),
        late_reasons=late_reasons_of(report, late),
    )
