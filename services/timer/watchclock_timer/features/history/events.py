"""Raw events, as devices, jobs and phones sent them, a page at a time."""

from watchclock_shared.features.history.messages import AskEvents, AskRawEvents, EventView
from watchclock_shared.messages.question import Page
from watchclock_shared.storage.pictures import picture_url
from watchclock_shared.time.durations import FOREVER
from watchclock_shared.vocabulary import PHONE
from watchclock_timer.engine.ledger.events import StoredEvent
from watchclock_timer.engine.queries import Snapshot, number_below, page_of
from watchclock_timer.features.checkpoints.rules.matching import Place, place_named
from watchclock_timer.features.checkpoints.store.states import Schedules
from watchclock_timer.features.devices.store import SourceStates


def page_of_events(snapshot: Snapshot, ask: AskEvents) -> Page[EventView]:
    found = snapshot.ledger.events.newest_first(
        device=ask.device,
        kind=ask.kind,
        arrived=(0, ask.before or FOREVER),
        below=number_below(ask),
        limit=ask.limit + 1,
    )
    return page_of(found, ask, event_view, cursor=lambda stored: stored.number)


def raw_events(snapshot: Snapshot, ask: AskRawEvents) -> Page[EventView]:
    wanted = ask.filter
    senders = None
    if wanted.checkpoint:
        place = place_named(wanted.checkpoint, snapshot.ledger[Schedules].all)
        scans = [(PHONE, place.checkpoint)] if place.takes_phones else []
        # A job's pings have its id for their device.
        senders = [*senders_at(snapshot, place), *scans] or [(place.checkpoint, "ping")]
    found = snapshot.ledger.events.newest_first(
        device=ask.device,
        kind=ask.kind,
        senders=senders,
        arrived=(wanted.start, wanted.end),
        below=number_below(ask),
        limit=ask.limit + 1,
    )
    return page_of(found, ask, event_view, cursor=lambda stored: stored.number)


def senders_at(snapshot: Snapshot, place: Place) -> set[tuple[str, str]]:
    """Its devices and sources, with each source also as its device spells it, which is how events keep it."""
    heard = snapshot.ledger[SourceStates].some([f"{device}/{source}" for device, source in place.sources])
    return {*place.sources, *((each.device, each.source) for each in heard.values())}


def event_view(stored: StoredEvent) -> EventView:
    event = stored.event
    return EventView(
        id=event.id,
        device=stored.device,
        source=event.source,
        kind=event.kind,
        active=event.active,
        time=event.time,
        received_at=stored.received_at,
        picture=picture_url(event.picture),
    )
