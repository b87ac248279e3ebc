"""What to keep of a list that is too long to show, so that cutting it hides the least."""

from watchclock_shared.features.reports.messages import Figures
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.vocabulary import Verdict

_GRAVEST_FIRST: tuple[Verdict, ...] = ("missed", "unverified", "excused")


def worst_checkpoints(items: list[Figures], most: int) -> list[Figures]:
    """All of them in their own order if they fit, and otherwise the worst, worst first."""
    if len(items) <= most:
        return items
    return sorted(items, key=_rank)[:most]


def worst_lapses(lapses: list[Lapse], most: int) -> list[Lapse]:
    """Chosen by verdict and then latest first, and listed in the order in which they fell due."""
    gravest = sorted(lapses, key=lambda lapse: (_GRAVEST_FIRST.index(lapse.verdict), -lapse.due_at))
    return sorted(gravest[:most], key=lambda lapse: lapse.due_at)


def _rank(item: Figures) -> tuple[bool, int, int, float, bool]:
    # A lapse that fell due in an earlier period is in neither count, so only the lower end shows it.
    lower_end = 1 if item.compliance_at_least is None else item.compliance_at_least
    has_figure = item.compliance_at_least is not None
    return (item.is_only_on_routes, -item.missed, -item.unverified, lower_end, has_figure)
