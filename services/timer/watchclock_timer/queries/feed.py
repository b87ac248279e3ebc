"""The numbered feed, as CloudEvents."""

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.alerts import AlertEvent, AskFeed, AskStanding, Standing
from watchclock_shared.messages.question import Page
from watchclock_timer.engine.feature import StateTopic
from watchclock_timer.engine.queries import Snapshot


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


def standing_alerts(snapshot: Snapshot, _ask: AskStanding) -> Standing:
    ledger = snapshot.ledger
    sequence = ledger.head.sequence
    return Standing(ledger.alerts.all_standing(), sequence, ledger.feed.id_of(sequence))


ALERT_STATE = StateTopic(
    thing="alerts",
    names=lambda snapshot: snapshot.ledger.alerts.all_standing_ids(),
    views=lambda snapshot, ids: snapshot.ledger.alerts.standing_among(ids),
)
