"""Events, alerts, lapses and actions, a page at a time."""

from functools import partial

from watchclock_shared.features import TRAITS
from watchclock_shared.features.alerts.messages import Action, AskAlerts
from watchclock_shared.features.alerts.words import say_deed
from watchclock_shared.features.checkpoints.messages import AskLapses
from watchclock_shared.features.history.messages import AskEvents, AskRawEvents, AskStory, EventView, Story
from watchclock_shared.features.rounds.alerts import RoundMissed
from watchclock_shared.features.rounds.messages import Round
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.messages.question import Page
from watchclock_shared.storage.pictures import picture_url
from watchclock_shared.time.durations import FOREVER, SECOND
from watchclock_shared.vocabulary import PHONE
from watchclock_timer.engine.ledger.actions import StoredAction
from watchclock_timer.engine.ledger.alerts import alert_number
from watchclock_timer.engine.ledger.events import StoredEvent
from watchclock_timer.engine.queries import Snapshot, cursor_number, number_below, page_of
from watchclock_timer.rules.places import place_named
from watchclock_timer.store.checkpoints import Schedules
from watchclock_timer.store.devices import SourceStates
from watchclock_timer.store.lapses import LapseStore
from watchclock_timer.store.rounds import Plans

from .current import judged_lapse
from .routes import judged_round, reader_of

_STORY_LINES = 500


def page_of_events(snapshot: Snapshot, ask: AskEvents) -> Page[EventView]:
    found = snapshot.ledger.events.newest_first(
        device=ask.device,
        kind=ask.kind,
        arrived=(0, ask.before or FOREVER),
        below=number_below(ask),
        limit=ask.limit + 1,
    )
    return page_of(found, ask, _event_view, cursor=lambda stored: stored.number)


def raw_events(snapshot: Snapshot, ask: AskRawEvents) -> Page[EventView]:
    wanted = ask.filter
    senders = None
    if wanted.checkpoint:
        place = place_named(wanted.checkpoint, snapshot.ledger[Schedules].all)
        # Events keep their source as the device spelled it, and a job's pings have its id for their device.
        heard = snapshot.ledger[SourceStates].some([f"{device}/{source}" for device, source in place.sources])
        spelled = {(each.device, each.source) for each in heard.values()}
        scans = [(PHONE, place.checkpoint)] if place.takes_phones else []
        senders = [*place.sources, *spelled, *scans] or [(place.checkpoint, "ping")]
    found = snapshot.ledger.events.newest_first(
        device=ask.device,
        kind=ask.kind,
        senders=senders,
        arrived=(wanted.start, wanted.end),
        below=number_below(ask),
        limit=ask.limit + 1,
    )
    return page_of(found, ask, _event_view, cursor=lambda stored: stored.number)


def page_of_alerts(snapshot: Snapshot, ask: AskAlerts) -> Page[Alert]:
    found = snapshot.ledger.alerts.newest_first(ask, below=number_below(ask), limit=ask.limit + 1)
    return page_of(found, ask, lambda alert: alert, cursor=lambda alert: alert_number(alert.id))


def page_of_lapses(snapshot: Snapshot, ask: AskLapses) -> Page[Lapse]:
    after = None
    if ask.cursor:
        due_at, _, checkpoint = ask.cursor.partition(".")
        after = (cursor_number(due_at), checkpoint)
    period = (ask.start or 0, ask.end or FOREVER)
    found = snapshot.ledger[LapseStore].falling_due(
        period, checkpoint=ask.checkpoint, after=after, limit=ask.limit + 1
    )
    return page_of(
        found,
        ask,
        partial(judged_lapse, snapshot),
        cursor=lambda each: f"{each.lapse.due_at}.{each.lapse.checkpoint}",
    )


def story(snapshot: Snapshot, ask: AskStory) -> Story:
    ledger = snapshot.ledger
    alert = ledger.alerts.get(ask.alert)
    lines = [action_view(stored) for stored in ledger.actions.about_alert(alert.id, _STORY_LINES)]
    stored_lapse = None
    if TRAITS[alert.rule].about_checkpoint:
        stood = (alert.opened_at, alert.resolved_at or FOREVER)
        stored_lapse = ledger[LapseStore].latest_overdue_during(alert.subject, stood)
    return Story(
        alert,
        lines,
        judged_lapse(snapshot, stored_lapse) if stored_lapse else None,
        _round_of(snapshot, alert),
    )


def _round_of(snapshot: Snapshot, alert: Alert) -> Round | None:
    """None too if the round is no longer kept."""
    if not isinstance(alert.facts, RoundMissed) or alert.subject not in snapshot.ledger[Plans].all:
        return None
    reader = reader_of(snapshot, alert.subject)
    counted = reader.find(alert.facts.round)
    return judged_round(snapshot, counted) if counted else None


def _event_view(stored: StoredEvent) -> EventView:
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


def action_view(stored: StoredAction) -> Action:
    return Action(
        at=stored.at,
        author=stored.author,
        author_id=stored.author_id,
        by_person=stored.by_person,
        kind=stored.kind,
        duration_seconds=None if stored.duration is None else stored.duration // SECOND,
        what=say_deed(stored.kind, stored.duration) if stored.by_person else stored.kind,
        about=stored.about,
        # What is stored for a photograph is the name of its file, which is nothing to read.
        text=None if stored.kind == "sent_unread_photo" else stored.text,
        alert=stored.alert,
    )
