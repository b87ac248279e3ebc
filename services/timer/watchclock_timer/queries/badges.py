"""The badges that an admin may want to tie to someone."""

from watchclock_shared.features.people.messages import AskSeenBadges, SeenBadge
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.store.people import SeenBadges


def seen_badges(snapshot: Snapshot, _: AskSeenBadges) -> list[SeenBadge]:
    return sorted(snapshot.ledger[SeenBadges].all.values(), key=lambda badge: badge.last_at, reverse=True)
