"""The badges that an admin may want to tie to someone."""

from watchclock_shared.features.people.messages import AskSeenBadges, SeenBadge

from .snapshot import Snapshot


def seen_badges(snapshot: Snapshot, _: AskSeenBadges) -> list[SeenBadge]:
    return sorted(snapshot.ledger.seen_badges.all.values(), key=lambda badge: badge.last_at, reverse=True)
