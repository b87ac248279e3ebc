"""The period's released entries as CSV."""

from zoneinfo import ZoneInfo

from watchclock_shared.features.reports.messages import ReleasedEntry, Report

from .csv_table import Columns, about, about_with_offsets, flag, site_time, table, time_with_offset


def render_entries_csv(report: Report) -> bytes:
    zone = ZoneInfo(report.timezone)
    columns: Columns[ReleasedEntry] = {
        "number": lambda entry: entry.number,
        "happened_at": lambda entry: site_time(entry.happened_at, zone),
        "written_at": lambda entry: site_time(entry.written_at, zone),
        "by": lambda entry: entry.by,
        "category": lambda entry: entry.category,
        "about": lambda entry: entry.about,
        "text": lambda entry: entry.text,
        "photos": lambda entry: entry.photos,
        "corrects": lambda entry: entry.corrects,
        "corrected_by": lambda entry: "; ".join(map(str, entry.corrected_by)),
        "is_corrected": lambda entry: flag(entry.is_corrected),
        "open": lambda entry: flag(entry.open),
        "closed_at": lambda entry: entry.closed_at and site_time(entry.closed_at, zone),
        **about(report),
        "happened_at_iso": lambda entry: time_with_offset(entry.happened_at, zone),
        "written_at_iso": lambda entry: time_with_offset(entry.written_at, zone),
        "closed_at_iso": lambda entry: entry.closed_at and time_with_offset(entry.closed_at, zone),
        **about_with_offsets(report),
    }
    return table(columns, report.entries)
