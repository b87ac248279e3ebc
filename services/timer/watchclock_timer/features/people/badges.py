"""Who made a visit that a device reported, by the badges that the web service has tied to people."""

import secrets

from watchclock_shared.features.people.messages import AskSeenBadges, SeenBadge, SetRoster
from watchclock_shared.features.phones.records import Who
from watchclock_shared.messages.records import Event
from watchclock_shared.vocabulary import fold
from watchclock_timer.engine.context import Context
from watchclock_timer.engine.ledger.ledger import Ledger
from watchclock_timer.engine.queries import Snapshot

from .rules import KnownPerson, known_by_name, tied_to, untied_holder
from .store import People, Secrets, SeenBadges

SEEN_BADGES_KEPT = 100


def holder_of(ledger: Ledger, event: Event) -> Who | None:
    if event.badge:
        tied = tied_to(event.badge, ledger[People].all)
        return tied or untied_holder(event.badge, event.by, _badge_secret(ledger))
    return known_by_name(event.by) if event.by else None


def _badge_secret(ledger: Ledger) -> str:
    if ledger[Secrets].get("badges") is None:
        ledger[Secrets].put("badges", secrets.token_hex(16))
    return ledger[Secrets]["badges"]


def remember_badge(ledger: Ledger, badge: SeenBadge) -> None:
    """Notes a badge that is tied to nobody, so that an admin can tie it without typing its number."""
    seen = ledger[SeenBadges]
    seen.put(fold(badge.number), badge)
    if len(seen.all) > SEEN_BADGES_KEPT:
        seen.remove(min(seen.all, key=lambda number: seen[number].last_at))


def seen_badges(snapshot: Snapshot, _: AskSeenBadges) -> list[SeenBadge]:
    return sorted(snapshot.ledger[SeenBadges].all.values(), key=lambda badge: badge.last_at, reverse=True)


def set_roster(context: Context, roster: SetRoster, _now: int) -> None:
    """Keeps the web service's list of people, so that badges are still known while it is down."""
    ledger = context.ledger
    listed = {each.id: KnownPerson(each.name, tuple(map(fold, each.badges))) for each in roster.people}
    known = ledger[People].all
    leavers = {key: KnownPerson(each.name, removed=True) for key, each in known.items() if key not in listed}
    for author_id, person in (listed | leavers).items():
        ledger[People].put(author_id, person)
