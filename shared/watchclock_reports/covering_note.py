"""A report's main figures in a few lines of plain text, for the message that carries its PDF."""

from watchclock_shared.features.reports.messages import Figures, Report
from watchclock_shared.features.reports.rounds import RouteFigures
from watchclock_shared.features.sent_reports.messages import Latecomers

from .compliance import say_compliance
from .remarks import has_compliance
from .round_words import headline
from .words import period


def covering_note(report: Report, late: Latecomers) -> str:
    lines = [f"{report.site}, {period(report)} ({report.timezone})."]
    if rounds := report.routes_total:
        lines.append(f"Rounds: {headline(rounds)} ({_verdicts(rounds)}).")
    if has_compliance(report):
        total = report.total
        figure = "cannot tell" if total.compliance_at_least is None else say_compliance(total)
        lines.append(f"Compliance: {figure}. Visits: {total.visits:,}. Lapses: {_verdicts(total)}.")
    lines += [tally.words() for tally in report.tallies]
    if report.entries:
        lines.append(f"Entries from the occurrence book: {len(report.entries):,}.")
    if late.entries:
        lines.append(f"Earlier entries, released since the last report: {len(late.entries):,}.")
    if late.reasons:
        lines.append(
            f"Reasons given since the last report, for earlier rounds or lapses: {len(late.reasons):,}."
        )
    return "\n".join(lines)


def _verdicts(counts: Figures | RouteFigures) -> str:
    return f"{counts.missed:,} missed, {counts.unverified:,} cannot tell, {counts.excused:,} excused"
