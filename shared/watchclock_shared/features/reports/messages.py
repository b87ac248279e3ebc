"""The patrol report, as the timer works it out.

It has only what the client may read, so that a field added to an entry or a shift never reaches him by
accident.
"""

from dataclasses import dataclass, field
from typing import Literal

from watchclock_shared.features import AnyTally, Rule
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.book.messages import ReleasedEntry
from watchclock_shared.features.checkpoints.kinds import CHECKPOINT_KINDS, CheckpointKind, CheckpointRule
from watchclock_shared.features.checkpoints.messages import VisitView
from watchclock_shared.features.drills.messages import Drill
from watchclock_shared.features.history.messages import Outage
from watchclock_shared.features.reasons.messages import ReasonFor
from watchclock_shared.features.rounds.messages import Round, RoundVerdict
from watchclock_shared.features.seals.messages import Seal
from watchclock_shared.features.shifts.messages import HoursStaffed
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import From, Lapse, Mute, OpenTo, To
from watchclock_shared.messages.question import Question
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.language import later
from watchclock_shared.vocabulary import Cause, Reason

from .guards import ChangedVerdict, GuardFigures, GuardName, GuardRound
from .rounds import Grid, PointCounts, RoundsWhileOff, RouteFigures, RouteMute

FORMULA_WITHOUT_RANGE = later(
    "Compliance = 1 − overdue time ÷ judged time. Judged time is duty time that was watched and not muted, "
    "outside any lapse that was excused or could not be confirmed. Overdue time is the part of it by which "
    "missed lapses ran over their threshold. Time that we could not see is in neither."
)
FORMULA_OF_RANGE = later(
    "Where a lapse is “cannot tell”, that figure is the upper end of a range, "
    "and the lower end counts such lapses as missed: upper end × (1 − the time by which they ran over ÷ "
    "duty time that was neither muted nor excused). With no judged time, start from 100%. "
    "The range blames nobody."
)
FORMULA = f"{FORMULA_WITHOUT_RANGE} {FORMULA_OF_RANGE}"


@dataclass(frozen=True, slots=True, kw_only=True)
class TimeOnDuty:
    """One person's shift. `to` is null while it lasts, and is not his own word unless he `signed_off`."""

    by: str
    start: From
    end: OpenTo
    signed_off: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class LoggedAlert:
    id: str
    rule: Rule
    title: str
    opened_at: Instant
    acked_at: Instant | None
    acked_by: str | None
    seen_at_handover: bool  # it had ended unanswered, and `acked_by` was shown it on signing on
    resolved_at: Instant | None
    reason: Reason | None


@dataclass(frozen=True, slots=True, kw_only=True)
class DailyActivity:
    """The shifts and alerts that, with the report's rounds and entries, make the log of a shift or day."""

    shifts: list[TimeOnDuty]
    alerts: list[LoggedAlert]
    has_more_alerts: bool  # there were too many, and these are the latest


@dataclass(slots=True)
class Figures:
    """One checkpoint's figures, or the total. Shares run from 0 to 1, or are null."""

    checkpoint: str
    name: str
    rule: CheckpointRule | None
    threshold_seconds: int | None  # null for a checkpoint that was only on routes
    visits: int
    covered_visits: int
    missed: int
    unverified: int
    excused: int
    longest_gap_seconds: int
    duty_seconds: int
    watched_seconds: int
    judged_seconds: int
    overdue_seconds: int
    watched_share: float | None
    compliance: float | None  # the upper end of the range, which leaves unverified lapses out
    compliance_at_least: float | None  # the lower end, which counts them as missed
    unverified_overdue_seconds: int  # by how much unverified lapses ran over their threshold
    unexcused_seconds: int  # duty time, watched or not, that is in no mute and no excused lapse
    carried_over: int  # lapses that fell due earlier and ran into the period; they are in no other count
    in_total: bool  # false for a welfare check, and for a job unless the report has nothing else
    on_rounds: PointCounts | None = None  # null if no round that is counted asked for it

    @property
    def is_only_on_routes(self) -> bool:
        """Whether it has no duty of its own, and so no lapses and no compliance."""
        return self.rule is not None and self.threshold_seconds is None

    @property
    def kind(self) -> CheckpointKind:
        """What its checkpoint is like. The total is like none."""
        return CHECKPOINT_KINDS[self.rule] if self.rule else CheckpointKind()


@dataclass(slots=True)
class Hour:
    """One cell of the heat map. Lapses count in every hour in which they were overdue."""

    visits: int = 0
    missed: int = 0
    unverified: int = 0
    excused: int = 0
    on_duty: bool = False
    blind: bool = False


@dataclass(slots=True)
class Day:
    """One row of the heat map: a date in the site's zone, and its 24 hours."""

    date: str
    hours: list[Hour]


@dataclass(slots=True)
class UnwatchedTime:
    """Duty time that was blind or doubtful for one cause, summed over the checkpoints in the total."""

    cause: Cause
    seconds: int


@dataclass(slots=True)
class Report:
    """The patrol report.

    `items` has each checkpoint; `total` leaves out welfare checks, and jobs unless there is nothing else.
    `lapses` fell due in the period. `carried_over` fell due before it, and were still overdue in it.

    `routes` counts every round that opened in the period. On a large site, `grids` and `rounds_not_done` have
    only the worst. `route` is the one that the report was narrowed to, if it was.

    From `people` to `guard_rounds`, all is empty unless some visit on the site names someone. `guard` is the
    id of the one who was asked for. That narrows `guards`, `changed_verdicts`, `actions` and `entries`, fills
    `visits` and `guard_rounds`, and changes no figure of the site's. Long lists of what people did have the
    latest.

    `entries` are those that were released. `daily` is there for a period of up to a day, on a site that keeps
    shifts or releases entries. No part holds a note on an alert, or a reason that is not released.
    """

    site: str
    timezone: str
    start: From
    end: To
    as_of: Instant
    formula: str
    total: Figures
    items: list[Figures]
    days: list[Day]
    lapses: list[Lapse]
    carried_over: list[Lapse]
    withdrawals: list[Alert]
    mutes: list[Mute]
    outages: list[Outage]
    unwatched: list[UnwatchedTime]
    route: str | None = None
    routes: list[RouteFigures] = field(default_factory=list)
    routes_total: RouteFigures | None = None
    grids: list[Grid] = field(default_factory=list)
    routes_with_no_grid: int = 0  # for want of room
    rounds_not_done: list[Round] = field(default_factory=list)
    rounds_while_off: list[RoundsWhileOff] = field(default_factory=list)
    route_mutes: list[RouteMute] = field(default_factory=list)
    people: list[GuardName] = field(default_factory=list)
    guard: str | None = None
    guards: list[GuardFigures] = field(default_factory=list)
    changed_verdicts: list[ChangedVerdict] = field(default_factory=list)
    late_rounds_not_examined: int = 0  # they have late scans, and are older than the many that were
    actions: list[Action] = field(default_factory=list)
    visits: list[VisitView] = field(default_factory=list)
    guard_rounds: list[GuardRound] = field(default_factory=list)
    entries: list[ReleasedEntry] = field(default_factory=list)
    daily: DailyActivity | None = None
    tallies: list[AnyTally] = field(default_factory=list)  # this and the next two only for the whole site
    staffed: HoursStaffed | None = None
    drills_not_answered: list[Drill] = field(default_factory=list)
    round_days: dict[str, RoundVerdict] = field(default_factory=dict)  # each date's gravest
    began_at: Instant | None = None  # when Watchclock first watched the site, if that was in the period
    seal: Seal | None = None  # the latest
    sealed_at_upgrade: Seal | None = (
        None  # the last such, if the period has days from before there were seals
    )
    restores: list[Seal] = field(default_factory=list)  # those that lost some of the period
    next: None = None


@dataclass
class AskReport(Question[Report]):
    """Asks for the report.

    With `whole_grids` no round is left out of the grids, and too many are refused. `whole_list` does the same
    for one of the lists of what people did. `guard` is an id or a name. The client's copy has no actions.
    """

    start: int
    end: int
    route: str | None = None
    whole_grids: bool = False
    guard: str | None = None
    whole_list: Literal["visits", "actions"] | None = None
    is_clients_copy: bool = False


@dataclass(frozen=True, slots=True)
class Awaiting:
    """What a supervisor has neither released nor kept back. Each entry is as the client would read it."""

    count: int
    entries: list[ReleasedEntry]
    reasons: list[ReasonFor]


@dataclass
class AskAwaitingRelease(Question[Awaiting]):
    """Asks for the latest of each sort that are about a period, or were written in it."""

    start: int
    end: int
    limit: int
