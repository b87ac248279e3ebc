"""The report's counts of what each person did."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from watchclock_shared.features.phones.records import Who
from watchclock_shared.features.reports.guards import ChangedVerdict, GuardFigures, GuardRound
from watchclock_shared.vocabulary import How, VisitProof, fold
from watchclock_timer.features.people.rules import Member, Roster, Signature
from watchclock_timer.features.rounds.rules.counts import Counted, Share
from watchclock_timer.features.rounds.rules.outcomes import Outcome


class GuardTally:
    """Counts what each person did, a thing at a time, so that a large site's rounds need not all be held."""

    def __init__(self, roster: Roster, chosen: Member | None) -> None:
        self._roster = roster
        self._chosen = chosen
        self._rows: dict[str, GuardFigures] = {}
        self.rounds_of_chosen: list[GuardRound] = []

    @property
    def rows(self) -> list[GuardFigures]:
        """Each person's figures by name, lest they read as a ranking. Whoever was chosen always has a row."""
        if self._chosen:
            return [self._row(self._chosen)]
        return sorted(self._rows.values(), key=lambda row: fold(row.name))

    def add_visits(
        self, checkpoint: str, by: Signature, how: How, proof: VisitProof | None, count: int
    ) -> None:
        row = self._row(self._roster.of(*by))
        row.by_checkpoint[checkpoint] = row.by_checkpoint.get(checkpoint, 0) + count
        if how == "phone":
            row.ok_calls += count
        else:
            row.visits += count
        if proof == "photo":
            row.scans_by_photo += count
        elif proof == "link":
            row.scans_by_link += count

    def add_late_scan(self, by: Signature) -> None:
        self._row(self._roster.of(*by)).late_scans += 1

    def add_actions(self, by: Signature, kind: str, count: int) -> None:
        row = self._row(self._roster.of(*by))
        if kind == "sent_unread_photo":
            row.unread_photos += count
        else:
            row.actions += count

    def add_changed_verdict(self, changed: ChangedVerdict) -> None:
        for member in self.senders_of(changed):
            self._row(member).verdicts_changed += 1

    def senders_of(self, changed: ChangedVerdict) -> set[Member]:
        return {self._roster.of(scan.by, scan.by_id) for scan in changed.scans if scan.by}

    def add_round(self, outcome: Outcome) -> None:
        points: Counter[Member] = Counter()
        for share in outcome.counted.count.shares:
            points[self._roster.of(share.by.name, share.by.id)] += len(share.points)
        for member, count in points.items():
            row = self._row(member)
            row.round_points += count
            if outcome.verdict == "done" and len(points) == 1:
                row.rounds_walked += 1
            elif outcome.verdict == "done":
                row.rounds_shared += 1
        if self._chosen and self._chosen in points:
            his = points.pop(self._chosen)
            self.rounds_of_chosen.append(_guard_round(outcome, his, others=points))

    def _row(self, member: Member) -> GuardFigures:
        if member.id not in self._rows:
            self._rows[member.id] = GuardFigures(guard=member.id, name=member.name)
        return self._rows[member.id]


def _guard_round(outcome: Outcome, his: int, others: Iterable[Member]) -> GuardRound:
    expected = outcome.counted.expected
    return GuardRound(
        id=expected.id,
        name=expected.terms.name,
        opens_at=expected.slot.opens,
        due_at=expected.slot.due,
        verdict=outcome.verdict,
        points=len(outcome.cells),
        visited=outcome.cells.count("visited"),
        his=his,
        others=[member.name for member in others],
    )


def with_joined_makers(counted: Counted, joined: Mapping[str, Who]) -> Counted:
    """The round with each maker whom a device named put under the account that he has been joined to."""

    def share_of(share: Share) -> Share:
        who = joined.get(share.by.id or "")
        return replace(share, by=share.by._replace(name=who.name, id=who.id)) if who else share

    return replace(counted, count=replace(counted.count, shares=tuple(map(share_of, counted.count.shares))))
