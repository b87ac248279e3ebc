"""Questions about alerts, and the numbered feed of changes to them."""

from functools import partial

from watchclock_shared.errors import Refusal
from watchclock_shared.features import TRAITS, AnyParticulars
from watchclock_shared.features.alerts.messages import Action, AskCritical, Critical
from watchclock_shared.features.alerts.words import say_deed
from watchclock_shared.messages.alerts import (
    Alert,
    AlertEvent,
    AskAlerts,
    AskFeed,
    AskStanding,
    Standing,
    worded,
)
from watchclock_shared.messages.question import Page
from watchclock_shared.messages.wire import adapter
from watchclock_shared.text.english import ENGLISH
from watchclock_shared.text.language import spoken
from watchclock_shared.time.durations import SECOND
from watchclock_timer.engine.feature import StateTopic
from watchclock_timer.engine.ledger.actions import StoredAction
from watchclock_timer.engine.ledger.alerts import alert_number
from watchclock_timer.engine.queries import Snapshot, number_below, page_of


def up_to_date(snapshot: Snapshot, alert: Alert) -> Alert:
    """A standing alert's stored words grow stale, as minutes and days go by."""
    return alert if alert.resolved_at else worded(alert, snapshot.site.zone, snapshot.now)


def title_for_reader(snapshot: Snapshot, alert_id: str | None, stored: str) -> str:
    """An alert's title that was stored elsewhere, in the reader's language if the alert is still kept."""
    if alert_id is None or spoken() == ENGLISH:
        return stored
    try:
        return worded(snapshot.ledger.alerts.get(alert_id), snapshot.site.zone, snapshot.now).title
    except Refusal:
        return stored


ALERT_STATE = StateTopic(
    thing="alerts",
    names=lambda snapshot: snapshot.ledger.alerts.all_standing_ids(),
    views=lambda snapshot, ids: [
        up_to_date(snapshot, each) for each in snapshot.ledger.alerts.standing_among(ids)
    ],
)


def critical(snapshot: Snapshot, _ask: AskCritical) -> Critical:
    newest, count = snapshot.ledger.alerts.most_urgent("critical", snapshot.now, limit=1)
    return Critical(newest, count, banners(snapshot))


def banners(snapshot: Snapshot) -> list[Alert]:
    return snapshot.ledger.alerts.standing_of([rule for rule, traits in TRAITS.items() if traits.banner])


def page_of_alerts(snapshot: Snapshot, ask: AskAlerts) -> Page[Alert]:
    found = snapshot.ledger.alerts.newest_first(ask, below=number_below(ask), limit=ask.limit + 1)
    return page_of(found, ask, partial(up_to_date, snapshot), cursor=lambda alert: alert_number(alert.id))


def action_view(snapshot: Snapshot, stored: StoredAction) -> Action:
    particulars = adapter(AnyParticulars).validate_json(stored.particulars) if stored.particulars else None
    # What is stored for a photograph is the name of its file, which is nothing to read.
    typed = None if stored.kind == "sent_unread_photo" else stored.text
    return Action(
        at=stored.at,
        author=stored.author,
        author_id=stored.author_id,
        by_person=stored.by_person,
        kind=stored.kind,
        duration_seconds=None if stored.duration is None else stored.duration // SECOND,
        what=say_deed(stored.kind, stored.duration) if stored.by_person else stored.kind,
        about=particulars.about() if particulars else title_for_reader(snapshot, stored.alert, stored.about),
        text=particulars.text() if particulars else typed,
        particulars=particulars,
        alert=stored.alert,
        round=stored.round,
    )


def page_of_feed(snapshot: Snapshot, ask: AskFeed) -> Page[AlertEvent]:
    ledger = snapshot.ledger
    head = ledger.head
    after = head.feed_pruned_to if ask.after is None else ask.after
    if after != head.feed_pruned_to:
        entry_id = ledger.feed.id_of(after)
        if entry_id is None or ask.event_id not in (None, entry_id):
            raise Refusal(
                "The feed cannot go on from there, because of a restore or retention; "
                "read the standing alerts, then follow it afresh",
                410,
            )
    entries = ledger.feed.after(after, ask.limit, snapshot.site.id)
    last = int(entries[-1].sequence) if entries else head.sequence
    return Page(entries, str(last) if last < head.sequence else None)


def standing_alerts(snapshot: Snapshot, ask: AskStanding) -> Standing:
    ledger = snapshot.ledger
    sequence = ledger.head.sequence
    missed = [] if ask.after is None else ledger.alerts.ended_among(ledger.feed.opened_after(ask.after))
    return Standing([*ledger.alerts.all_standing(), *missed], sequence, ledger.feed.id_of(sequence))
