"""Each site's last night, for the morning view."""

from watchclock_shared.features.control_room.link import night_at
from watchclock_shared.features.control_room.messages import AskMorning, Morning, MorningRow
from watchclock_shared.time.durations import HOUR, SECOND
from watchclock_shared.time.spans import clip, length, merge, subtract
from watchclock_timer.engine.queries import Snapshot

from .queries import zone_at
from .rules import silence
from .rules.morning import worst_first
from .store import Contacts, SiteStates


def morning(snapshot: Snapshot, _ask: AskMorning) -> Morning:
    ledger = snapshot.ledger
    lately = (snapshot.now - 36 * HOUR, snapshot.now)
    blind = merge(clip(ledger.stretches.outages(lately), *lately))
    rows = []
    for site in snapshot.site.watched_sites:
        contact, state = ledger[Contacts].get(site.id), ledger[SiteStates].get(site.id)
        if contact is None:
            continue
        zone = zone_at(snapshot, contact)
        start, end = period = night_at(snapshot.now, zone)
        night = state.night if state else None
        unheard = subtract(clip(silence.silences(contact, snapshot.now), *period), blind)
        duty = silence.duty_of(site, snapshot.site.holidays)
        row = MorningRow(
            id=site.id,
            name=site.label,
            timezone=zone.key,
            period=period,
            night=night if night and start < (night.start + night.end) // 2 < end else None,
            unheard_seconds=sum(length(duty.within(span, zone)) for span in unheard) // SECOND,
            silent_since=contact.silent_since,
            has_joined=contact.heard_at is not None,
        )
        rows.append(row)
    return Morning(sorted(rows, key=worst_first), blind)
