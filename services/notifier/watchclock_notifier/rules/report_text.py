"""The words that go with a report's PDF."""

from watchclock_shared.features.sent_reports.messages import NextReport
from watchclock_shared.features.sent_reports.site import ScheduledReport


def covering_text(summary: str, due: NextReport, report: ScheduledReport) -> str:
    lines = [summary, ""]
    gathered = f"This one report covers {due.periods:,} {report.every}s"
    if due.was_off:
        lines.append("Watchclock was not running in this period, so it cannot tell what was patrolled.")
        if due.periods > 1:
            lines.append(f"{gathered}, in place of an empty report for each.")
    elif due.periods > 1:
        lines.append(f"{gathered}, which could not be sent when they fell due.")
    if due.corrects_clock:
        lines.append("It replaces one for these dates that was sent while the computer's clock was wrong.")
    if due.follows_refusal:
        lines.append("The report before this one was refused by a mail server, so ask the site for it.")
    lines.append("The full report is attached.")
    return "\n".join(lines)


def one_line(text: str) -> str:
    """A line break in a subject would start another header."""
    return " ".join(text.split())
