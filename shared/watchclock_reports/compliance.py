"""Compliance in words, and how it was reached, the same on screen and in the PDF."""

from dataclasses import dataclass
from math import floor

from watchclock_shared.features.reports.messages import (
    FORMULA_OF_RANGE,
    FORMULA_WITHOUT_RANGE,
    Figures,
    Report,
)
from watchclock_shared.text.language import say
from watchclock_shared.text.sentence import spaced
from watchclock_shared.text.times import say_length

from .words import percent


@dataclass
class SaidCompliance:
    """A figure, with any words that go before or after it, so that a layout can set those smaller."""

    figure: str
    before: str | None = None
    after: str | None = None

    def __str__(self) -> str:
        return " ".join(part for part in (self.before, self.figure, self.after) if part)


def say_compliance(item: Figures) -> SaidCompliance:
    """`97.3%`, `89.5% to 100%`, or `at least 89.5%` when no time was judged."""
    upper = percent(item.compliance)
    if _is_charged_later(item):
        return SaidCompliance(upper, after=say("until period end"))
    if not _is_range(item):
        return SaidCompliance(upper)
    lower = _lower_end(item)
    if item.compliance is None:
        return SaidCompliance(lower, before=say("at least"))
    if lower == upper:
        return SaidCompliance(lower)
    return SaidCompliance(lower, after=say("to {end}", end=upper))


def formula(report: Report) -> str:
    """How compliance is worked out. The range is explained only to a reader who will meet one."""
    has_range = any(_is_range(item) for item in [report.total, *report.items])
    return spaced(FORMULA_WITHOUT_RANGE, FORMULA_OF_RANGE if has_range else None)


def working(report: Report) -> list[str]:
    """The numbers behind the site's figure, so that a reader can check it."""
    sentences = [_upper_working(report.total)]
    if _is_range(report.total):
        sentences.append(_lower_working(report.total))
    if any(_is_charged_later(item) for item in [report.total, *report.items]):
        sentences.append(
            say("“Until period end” marks a missed lapse whose overdue time counts in a later period.")
        )
    return sentences


def _is_range(item: Figures) -> bool:
    # The count of lapses would not do, since one that fell due in an earlier period can be overdue in this.
    return item.unverified_overdue_seconds > 0 and not item.kind.is_a_check_call


def _is_charged_later(item: Figures) -> bool:
    """Whether a missed lapse's overdue time counts only in a later period.

    Blind time delays a missed lapse's overdue time, which may so begin only after the period's end.
    """
    return item.missed > 0 and item.compliance_at_least == 1


def _lower_end(item: Figures) -> str:
    """The lower end of compliance, rounded down so that say("at least") stays true."""
    # A float may hold a whole number of tenths as a hair less, which must not cost a tenth.
    tenths = floor(round((item.compliance_at_least or 0) * 1000, 9))
    return percent(tenths / 1000)


def _upper_working(total: Figures) -> str:
    if total.compliance is not None:
        return say(
            "Overdue for {overdue} of the {judged} that were judged, out of {duty} on duty, "
            "summed over the checkpoints.",
            overdue=_minutes(total.overdue_seconds),
            judged=_minutes(total.judged_seconds),
            duty=_minutes(total.duty_seconds),
        )
    if _is_range(total):
        return say("No duty time in this period could be judged, so there is no upper end.")
    return say(
        "No duty time in this period could be judged, so there is no figure. That counts against nobody."
    )


def _lower_working(total: Figures) -> str:
    upper = percent(1 if total.compliance is None else total.compliance)
    overdue = _minutes(total.unverified_overdue_seconds)
    return say(
        "“Cannot tell” time ran over by {overdue}, so the lower end is "
        "{upper} × (1 − {overdue} ÷ {duty}) = {lower}.",
        overdue=overdue,
        upper=upper,
        duty=_minutes(total.unexcused_seconds),
        lower=_lower_end(total),
    )


def _minutes(seconds: int) -> str:
    """One unit throughout, so that a reader can check the division."""
    return say_length(seconds, "second") if 0 < seconds < 60 else say_length(round(seconds / 60), "minute")
