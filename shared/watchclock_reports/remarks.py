"""What a reader must be told so as not to misread a report, and what to keep of a list that is too long."""

from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from watchclock_shared.features import TRAITS
from watchclock_shared.features.reports.messages import Figures, Report
from watchclock_shared.features.rounds.messages import GRAVEST_FIRST
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.text.labels import CAUSE_WORDS
from watchclock_shared.text.language import later, say, say_counted
from watchclock_shared.text.sentence import semicolons, spaced, with_aside
from watchclock_shared.text.times import say_date, say_duration
from watchclock_shared.time.durations import SECOND
from watchclock_shared.time.instants import instant, utc_offset

NOT_BEGUN = later("This period has not begun, so there is nothing to report yet.")
JOBS_APART = later("Jobs are not part of the site's totals or its compliance.")
WELFARE_APART = later(
    "Welfare checks are for a guard's safety. They are not part of the site's totals or its compliance."
)
BY_THRESHOLD = later("This is about checkpoints with a time limit of their own. Rounds are no part of it.")
CARRIED_OVER = later(
    "These fell due before this period, so they are not in its counts. "
    "Unless they are excused, the time by which they ran into it bears on its compliance."
)


def has_begun(report: Report) -> bool:
    return report.start < report.as_of


def has_compliance(report: Report) -> bool:
    """A report that has only rounds or welfare checks has no such figure."""
    return any(item.in_total and not item.is_only_on_routes for item in report.items)


def tabled(report: Report) -> list[Figures]:
    """The rows of the report's tables.

    Those with a threshold come first. A report that is about rounds has only jobs and welfare checks.
    """
    if has_compliance(report):
        return sorted(report.items, key=lambda item: item.is_only_on_routes)
    return [item for item in report.items if not item.in_total]


def remarks(report: Report) -> list[str]:
    """The sentences that go under the site's figures."""
    return [*_carried_over(report), *_unwatched(report), *_clock_changes(report)]


def lapses_apart(report: Report) -> str | None:
    """Why the list of lapses is longer than the site's counts."""
    kinds = {item.checkpoint: item.kind for item in report.items if item.rule and not item.in_total}
    apart = [kinds[lapse.checkpoint] for lapse in report.lapses if lapse.checkpoint in kinds]
    jobs = sum(kind.is_pinged for kind in apart)
    of_jobs = say_counted(
        "{count} lapse is a job's, and so not in the site's totals.",
        "{count} lapses are jobs', and so not in the site's totals.",
        jobs,
    )
    of_checks = say_counted(
        "{count} lapse is a welfare check's, and so not in the site's totals.",
        "{count} lapses are welfare checks', and so not in the site's totals.",
        len(apart) - jobs,
    )
    return spaced(of_jobs if jobs else None, of_checks if len(apart) > jobs else None) or None


def left_out_of_total(report: Report) -> dict[str, str]:
    """What each such checkpoint is, by its id."""
    return {
        item.checkpoint: say(TRAITS[item.rule].label)
        for item in report.items
        if item.rule and not item.in_total
    }


def time_carried(lapse: Lapse, report: Report) -> str:
    """How far a lapse that was carried over reaches into the period."""
    end = min(report.as_of if lapse.end is None else lapse.end, report.end)
    return say("{duration} in this period", duration=say_duration(end - report.start))


def _carried_over(report: Report) -> list[str]:
    count = report.total.carried_over
    if count == 0:
        return []
    said = say_counted(
        "{count} lapse was carried over from before this period.",
        "{count} lapses were carried over from before this period.",
        count,
    )
    return [spaced(said, say("That can lower compliance, but adds to no count."))]


def _unwatched(report: Report) -> list[str]:
    causes = [
        with_aside(say_duration(each.seconds * SECOND), CAUSE_WORDS[each.cause]) for each in report.unwatched
    ]
    return (
        [say("Not watched, summed over the checkpoints: {causes}.", causes=semicolons(*causes))]
        if causes
        else []
    )


def _clock_changes(report: Report) -> list[str]:
    zone = ZoneInfo(report.timezone)
    sentences = []
    for day in (date.fromisoformat(each.date) for each in report.days):
        midnight = datetime.combine(day, time.min, zone)
        # From just before midnight, since some zones change their clocks at midnight itself.
        start = max(instant(midnight) - 1, report.start)
        end = min(instant(midnight + timedelta(days=1)) - 1, report.end - 1)
        if start < end and (change := utc_offset(end, zone) - utc_offset(start, zone)):
            moved = {"duration": say_duration(abs(change)), "date": say_date(day)}
            how = say("The clocks go back {duration} on {date}.", **moved)
            if change > 0:
                how = say("The clocks go forward {duration} on {date}.", **moved)
            lengths = say("Times on that night name their zone, and lengths are the time that really passed.")
            sentences.append(spaced(how, lengths))
    return sentences


def worst_first(items: list[Figures]) -> list[Figures]:
    return sorted(items, key=_rank)


def worst_lapses(lapses: list[Lapse], most: int) -> list[Lapse]:
    """The gravest and then the latest lapses, listed in the order in which they fell due."""
    gravest = sorted(lapses, key=lambda lapse: (GRAVEST_FIRST.index(lapse.verdict), -lapse.due_at))
    return sorted(gravest[:most], key=lambda lapse: lapse.due_at)


def _rank(item: Figures) -> tuple[bool, int, int, float, bool]:
    # A lapse that fell due in an earlier period is in neither count, so only the lower end shows it.
    lower_end = 1 if item.compliance_at_least is None else item.compliance_at_least
    has_figure = item.compliance_at_least is not None
    return (item.is_only_on_routes, -item.missed, -item.unverified, lower_end, has_figure)
