"""What an import would do: the same plan is shown, and then saved."""

from collections import Counter
from dataclasses import dataclass, field

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.text.counts import counted
from watchclock_shared.time.durations import HOUR
from watchclock_siteedit.checkpoints import NewCheckpoints
from watchclock_siteedit.draft import Draft

from .values import Value

USUAL_THRESHOLD = HOUR


@dataclass(frozen=True)
class Defaults:
    """What a new row gets if it has neither a threshold nor a route.

    If there is a `route`, it gets that instead.
    """

    threshold: int = USUAL_THRESHOLD
    route: str | None = None


@dataclass
class Change:
    """What one row does to its checkpoint, which may be nothing."""

    row: int
    id: str
    old: Checkpoint | None
    values: dict[str, Value] = field(default_factory=dict, repr=False)  # only those that differ
    routes: list[str] = field(default_factory=list)  # only those that it joins
    leaves: list[str] = field(default_factory=list)  # routes
    clears: list[str] = field(default_factory=list)  # keys
    takes_default: bool = False

    @property
    def does_something(self) -> bool:
        return self.old is None or bool(self.values or self.routes or self.leaves or self.clears)


@dataclass(frozen=True)
class Rename:
    """A row that would be new, but looks like a checkpoint that the file lacks. Only a person can tell."""

    row: int
    old: str
    new: str


@dataclass(frozen=True)
class Line:
    """A change in words, with no secret in them."""

    row: int
    is_new: bool
    name: str
    id: str
    details: list[str]


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What an import would do. It is true only of the site that it was made for."""

    changes: list[Change]
    lines: list[Line]
    unchanged: int
    default_note: str | None
    notes: list[str]
    renames: list[Rename]  # whether or not each has been accepted
    lacking: list[str]  # the names of the checkpoints that no row is or may be about, which stay
    has_blanks: bool  # some cell is empty where its checkpoint has a value

    @property
    def new_labels(self) -> list[str]:
        """The ids of the checkpoints that get one."""
        return [change.id for change in self.changes if "tag" in change.values]

    def summary(self, is_done: bool) -> str:
        counts = Counter(line.is_new for line in self.lines)
        added = counted(counts[True], "checkpoint")
        if not (self.changes or self.unchanged):
            return "Nothing to change: the file has no rows below its header."
        if not self.changes and self.has_blanks:
            return "Nothing to change: the file differs only in its empty cells."
        if not self.changes:
            return f"Nothing to change: {counted(self.unchanged, 'checkpoint')} already as in the file."
        if is_done:
            return f"Imported: {added} added, {counts[False]:,} changed, {self.unchanged:,} unchanged."
        return f"{added} to add, {counts[False]:,} to change, {self.unchanged:,} unchanged."

    def apply(self, draft: Draft) -> None:
        new = NewCheckpoints(draft)
        for change in self.changes:
            if change.old is None:
                new.add({"id": change.id, **change.values})
            elif change.values or change.clears:
                draft.update("checkpoint", change.id, change.values | dict.fromkeys(change.clears))
            for route in change.leaves:
                new.take_off(route, change.id)
            for route in change.routes:
                new.put_on(route, change.id)
        new.finish()
