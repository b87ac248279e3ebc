"""Gathers who did what for the patrol report."""

from dataclasses import replace

from watchclock_shared.errors import Refusal
from watchclock_shared.features.alerts.messages import Action
from watchclock_shared.features.checkpoints.messages import VisitView
from watchclock_shared.features.history.messages import AlertFilter, Filter, Sort
from watchclock_shared.features.reports.guards import ChangedVerdict, GuardName
from watchclock_shared.features.reports.messages import AskReport, Report
from watchclock_shared.time.spans import Span
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.store.visits import VisitStore
from watchclock_timer.features.history.queries import action_in, roster_of, search_for, visit_view
from watchclock_timer.features.history.store import Found, Timeline
from watchclock_timer.features.people.rules import Signature
from watchclock_timer.features.reports.rules.for_the_client import REPORTED_DEEDS, action_without_note
from watchclock_timer.features.reports.rules.guards import GuardTally
from watchclock_timer.features.rounds.rules.outcomes import Outcome

from .late_scans import changed_gaps, changed_round, reach_of_gaps
from .scope import Scope

MOST_LISTED = 1000
MOST_IN_A_WHOLE_LIST = 100_000
MOST_LATE_ROUNDS = 2000
"""Each must be counted and judged a second time."""


class GuardsInReport:
    """Works out who did what.

    It is shown each route's rounds as they are read, and then adds to the report.
    """

    def __init__(self, snapshot: Snapshot, ask: AskReport, period: Span) -> None:
        start, end = period
        self._snapshot = snapshot
        self._ask = ask
        self._period = period
        self._roster = roster_of(snapshot)
        self._chosen = self._roster.only_one(ask.guard) if ask.guard else None
        self._tally = GuardTally(self._roster, self._chosen)
        search = search_for(snapshot, Filter(route=ask.route, start=start, end=end), AlertFilter())
        person = list(self._chosen.signatures) if self._chosen else None
        self._search = replace(search, person=person, mutes_as_actions=True)
        self._late_rounds: list[Outcome] = []
        self._late_rounds_seen = 0

    @property
    def chosen_id(self) -> str | None:
        return self._chosen.id if self._chosen else None

    def see_rounds(self, outcomes: list[Outcome]) -> None:
        for outcome in outcomes:
            if outcome.counted.count.shares:
                self._tally.add_round(outcome)
        if late := [outcome for outcome in outcomes if outcome.counted.count.arrived_late]:
            self._late_rounds_seen += len(late)
            self._late_rounds += late
            self._late_rounds.sort(key=lambda outcome: outcome.counted.expected.slot.due)
            del self._late_rounds[:-MOST_LATE_ROUNDS]

    def added_to(self, report: Report, scope: Scope) -> Report:
        ask = self._ask
        report = replace(
            report,
            changed_verdicts=self._weigh_late_scans(scope),
            late_rounds_not_examined=self._late_rounds_seen - len(self._late_rounds),
        )
        if not (ask.guard or ask.whole_list or self._snapshot.ledger[VisitStore].visitors()):
            return report
        self._count_visits(scope)
        for signature, kind, count in Timeline(self._snapshot).count_actions(self._search):
            if kind in REPORTED_DEEDS:
                self._tally.add_actions(signature, kind, count)
        rounds = sorted(self._tally.rounds_of_chosen, key=lambda round: round.opens_at)
        return replace(
            report,
            people=[GuardName(member.id, member.name) for member in self._roster.members],
            guard=self.chosen_id,
            guards=self._tally.rows,
            actions=self._actions(),
            visits=self._visits(),
            guard_rounds=rounds if ask.whole_grids else rounds[-MOST_LISTED:],
        )

    def _count_visits(self, scope: Scope) -> None:
        visits = self._snapshot.ledger[VisitStore]
        for checkpoint, schedule in scope.schedules.items():
            listed = [span for terms, span in schedule.parts(*self._period) if not terms.removed]
            for span in listed:
                for signature, how, proof, count in visits.count_by_maker(checkpoint, span):
                    self._tally.add_visits(checkpoint, signature, how, proof, count)

    def _weigh_late_scans(self, scope: Scope) -> list[ChangedVerdict]:
        """Counts them, and gives the verdicts that they changed."""
        snapshot = self._snapshot
        start, end = self._period
        late = snapshot.ledger[VisitStore].sent_late(reach_of_gaps(scope.schedules.values(), self._period))
        for checkpoint in late.keys() & scope.schedules.keys():
            for visit in late[checkpoint]:
                if visit.by and visit.via is None and start <= visit.at < end:
                    self._tally.add_late_scan(Signature(visit.by, visit.by_id))
        changed = [each for outcome in self._late_rounds if (each := changed_round(snapshot, outcome))]
        changed += changed_gaps(snapshot, scope.schedules, late, self._period)
        if self._chosen:
            changed = [each for each in changed if self._chosen in self._tally.senders_of(each)]
        for each in changed:
            self._tally.add_changed_verdict(each)
        return sorted(changed, key=lambda each: (each.due_at, each.name))

    def _actions(self) -> list[Action]:
        found = self._latest("action", is_whole=self._ask.whole_list == "actions")
        return [
            action_without_note(action_in(self._snapshot, each.row))
            for each in found
            if each.row.kind in REPORTED_DEEDS
        ]

    def _visits(self) -> list[VisitView]:
        is_whole = self._ask.whole_list == "visits"
        found = self._latest("visit", is_whole) if is_whole or self._chosen else []
        return [replace(visit_view(each.row, self._snapshot.now), position=None) for each in found]

    def _latest(self, sort: Sort, is_whole: bool) -> list[Found]:
        """The latest rows of that sort, oldest first."""
        limit = MOST_IN_A_WHOLE_LIST + 1 if is_whole else MOST_LISTED
        found = Timeline(self._snapshot).find(sort, self._search, past=None, limit=limit)
        if len(found) > MOST_IN_A_WHOLE_LIST:
            raise Refusal(
                f"That period has over {MOST_IN_A_WHOLE_LIST:,} {sort}s, which is all that the file holds; "
                "choose one guard, one route or a shorter period"
            )
        return found[::-1]
