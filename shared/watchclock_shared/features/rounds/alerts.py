"""What the alert for a round that was not walked knows and says."""

from dataclasses import dataclass
from datetime import tzinfo
from typing import Literal

from watchclock_shared.messages.facts import Facts, Words
from watchclock_shared.messages.wire import Instant
from watchclock_shared.text.labels import say_causes
from watchclock_shared.text.times import say_time, say_when
from watchclock_shared.vocabulary import Cause, Reason


def _some_of(names: tuple[str, ...], count: int, total: int) -> str:
    listed = " / ".join(names) if any("," in name for name in names) else ", ".join(names)
    if count > len(names):
        listed += f" and {count - len(names)} more"
    if count == 1:
        return listed
    return f"{'any' if count == total else count} of its {total} points: {listed}"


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
        opened = say_time(self.opens_at, zone, now)
        clauses = [f"The round of {opened} was due {say_when(self.due_at, zone, now)}"]
        if self.missed:
            clauses.append(f"nobody came to {_some_of(self.missed_names, self.missed, self.points)}")
        if self.unverified:
            unsure = _some_of(self.unverified_names, self.unverified, self.points)
            clauses.append(f"we cannot tell whether anyone came to {unsure} ({say_causes(self.causes)})")
        if self.reached_late:
            more = f"{self.reached_late} more {'was' if self.reached_late == 1 else 'were'} reached late"
            clauses.append(more if self.missed or self.unverified else "it was finished late")
        what = "Round not confirmed" if self.unconfirmed else "Round not done"
        return Words(f"{what}: {self.route_name}", f"{'; '.join(clauses)}.", self.due_at)

    def is_unconfirmed(self) -> bool:
        return self.unconfirmed

    def why_withdrawn(self, by_a_visit: bool) -> str:
        # With no check-in to show for it, it fell due only by a clock that was wrong.
        return "the round was walked in time" if by_a_visit else "the round was not overdue"

    def reminder_of(self, zone: tzinfo, now: int) -> str:
        return (
            f"The round of {say_time(self.opens_at, zone, now)} was due {say_when(self.due_at, zone, now)}."
        )

    def ending(self, reason: Reason) -> str | None:
        if reason != "visited" or self.outstanding:  # 0.2.0 did not bring the facts up to date at the end
            return None
        if self.missed or self.unverified:
            verdict = "was missed" if self.missed else "is unconfirmed"
            return f"the round {verdict}, but its points were visited later"
        return "finished late"

    def how_it_ended(self, reason: Reason, at: str) -> str | None:
        # Those check-ins may belong to the next round, so this must not say that the round was done.
        is_unfinished = reason == "visited" and (self.missed or self.unverified)
        return f"Each point that was left had a check-in by {at}." if is_unfinished else None
