"""What the alert for a round that was not walked knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.counts import and_more, say_some
from watchclock_shared.text.labels import say_causes
from watchclock_shared.text.language import in_a_gap, say, say_counted
from watchclock_shared.text.sentence import semicolons, with_stop
from watchclock_shared.text.times import say_time, say_when
from watchclock_shared.vocabulary import Cause, Reason


def _some_of(names: tuple[str, ...], count: int, total: int) -> str:
    listed = say_some(names, len(names), count)
    if any("," in name for name in names):
        listed = " / ".join(map(in_a_gap, names))
        listed = and_more(listed, count - len(names)) if count > len(names) else listed
    if count == 1:
        return listed
    if count == total:
        return say_counted(
            "any of its {count} point: {names}", "any of its {count} points: {names}", total, names=listed
        )
    return say_counted(
        "{some} of its {count} point: {names}",
        "{some} of its {count} points: {names}",
        total,
        some=count,
        names=listed,
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class RoundMissed(Facts):
    """A round counts no visit at some of its `points`. Only the first twenty of each sort are named."""

    route_name: str
    round: str
    opens_at: Instant
    due_at: Instant
    points: int
    missed: int
    missed_names: tuple[str, ...]
    unverified: int
    unverified_names: tuple[str, ...]
    causes: tuple[Cause, ...]  # why we cannot tell of those
    reached_late: int
    outstanding: int  # how many of the missed and unverified have had no visit since it fell due
    unconfirmed: bool
    type: Literal["round_missed"] = "round_missed"

    def words(self, zone: tzinfo, now: int) -> Words:
        clauses = [self._which(zone, now)]
        if self.missed:
            clauses.append(
                say("nobody came to {points}", points=_some_of(self.missed_names, self.missed, self.points))
            )
        if self.unverified:
            clauses.append(
                say(
                    "we cannot tell whether anyone came to {points} ({causes})",
                    points=_some_of(self.unverified_names, self.unverified, self.points),
                    causes=say_causes(self.causes),
                )
            )
        if self.reached_late:
            more = say_counted(
                "{count} more was reached late", "{count} more were reached late", self.reached_late
            )
            clauses.append(more if self.missed or self.unverified else say("it was finished late"))
        title = say("Round not done: {route}", route=self.route_name)
        if self.unconfirmed:
            title = say("Round not confirmed: {route}", route=self.route_name)
        return Words(title, with_stop(semicolons(*clauses)), self.due_at)

    def _which(self, zone: tzinfo, now: int) -> str:
        opened, due = say_time(self.opens_at, zone, now), say_when(self.due_at, zone, now)
        return say("The round of {time} was due {when}", time=opened, when=due)

    def is_unconfirmed(self) -> bool:
        return self.unconfirmed

    def why_withdrawn(self, by_a_visit: bool) -> str:
        # With no check-in to show for it, it fell due only by a clock that was wrong.
        return say("the round was walked in time") if by_a_visit else say("the round was not overdue")

    def reminder_of(self, zone: tzinfo, now: int) -> str:
        return with_stop(self._which(zone, now))

    def ending(self, reason: Reason) -> str | None:
        if reason != "visited" or self.outstanding:  # 0.2.0 did not bring the facts up to date at the end
            return None
        if self.missed:
            return say("the round was missed, but its points were visited later")
        if self.unverified:
            return say("the round is unconfirmed, but its points were visited later")
        return say("finished late")

    def how_it_ended(self, reason: Reason, at: str) -> str | None:
        # Those check-ins may belong to the next round, so this must not say that the round was done.
        is_unfinished = reason == "visited" and (self.missed or self.unverified)
        return say("Each point that was left had a check-in by {time}.", time=at) if is_unfinished else None
