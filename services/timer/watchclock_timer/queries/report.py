"""Gathers the facts for the patrol report."""

from collections import defaultdict
from collections.abc import Iterator

from watchclock_shared.errors import Refusal
from watchclock_shared.messages.evidence import Lapse
from watchclock_shared.messages.queries import AskReport
from watchclock_shared.messages.report import FORMULA, Outage, Report
from watchclock_shared.time.spans import Span, clip

from ..rules.figures import (
    CheckpointPeriod,
    fell_due_in,
    figures,
    is_carried_into,
    making_up_the_total,
    total,
    unwatched_times,
)
from ..rules.heat_map import heat_map
from ..rules.sight import BLIND_CAUSES, Evidence
from .snapshot import Snapshot


def report(snapshot: Snapshot, ask: AskReport) -> Report:
    ledger = snapshot.ledger
    now = snapshot.now
    if ask.end <= ask.start:
        raise Refusal("The report must end after it starts")
    if ask.end <= ledger.head.kept_since:
        raise Refusal("That period is older than the history that this site keeps", 410)
    start = max(ask.start, ledger.head.kept_since)
    period = (start, ask.end)
    configured_at = min((schedule.terms[0].since for schedule in snapshot.schedules.values()), default=now)
    past = (max(start, configured_at), min(ask.end, now))

    evidence = ledger.evidence(past)
    lapses = [snapshot.lapse(stored) for stored in ledger.lapses.overlapping(period)]
    points = list(_checkpoints(snapshot, period, past, evidence, lapses))
    totalled = making_up_the_total(points)
    totalled_ids = {point.checkpoint for point in totalled}
    items = [figures(point, period, now, in_total=point.checkpoint in totalled_ids) for point in points]
    lapses.sort(key=lambda lapse: (lapse.due_at, lapse.checkpoint))
    mutes = [mute for mute in evidence.mutes if mute.start < mute.end]
    return Report(
        site=snapshot.site.settings.label,
        timezone=snapshot.site.zone.key,
        start=start,
        end=ask.end,
        as_of=now,
        formula=FORMULA,
        total=total([item for item in items if item.in_total]),
        items=items,
        days=heat_map(totalled, past, period, snapshot.site.zone, now),
        lapses=[lapse for lapse in lapses if fell_due_in(period, lapse)],
        carried_over=[lapse for lapse in lapses if is_carried_into(period, lapse, now)],
        withdrawals=ledger.alerts.withdrawn_that_opened_in(period),
        mutes=sorted(mutes, key=lambda mute: mute.start),
        outages=sorted(_outages(snapshot, evidence, past), key=lambda outage: outage.start),
        unwatched=unwatched_times(totalled),
    )


def _checkpoints(
    snapshot: Snapshot, period: Span, past: Span, evidence: Evidence, lapses: list[Lapse]
) -> Iterator[CheckpointPeriod]:
    """In the site file's order, and then those that have left it."""
    _, end = period
    lapses_of: dict[str, list[Lapse]] = defaultdict(list)
    for lapse in lapses:
        lapses_of[lapse.checkpoint].append(lapse)
    listed = [name for name in snapshot.site.checkpoint if name in snapshot.schedules]
    removed = sorted(snapshot.schedules.keys() - snapshot.site.checkpoint.keys())
    for name in [*listed, *removed]:
        schedule = snapshot.schedules[name]
        terms = schedule.terms_at(min(end - 1, snapshot.now))
        duty = schedule.on_duty(*past)
        visits = snapshot.ledger.visits.times_during(name, period)
        existed = not terms.removed and terms.since < end
        own = schedule.while_listed(visits.own)
        covered = schedule.while_listed(visits.covered)
        if existed or duty or own or covered:
            yield CheckpointPeriod(
                checkpoint=name,
                terms=terms,
                duty=duty,
                sight=evidence.sight(name, schedule, past),
                visits=own,
                covered_visits=covered,
                stays=snapshot.ledger.visits.present_during(name, past),
                lapses=lapses_of[name],
            )


def _outages(snapshot: Snapshot, evidence: Evidence, past: Span) -> Iterator[Outage]:
    all_terms = (terms for schedule in snapshot.schedules.values() for terms in schedule.terms)
    used = {(terms.device, source) for terms in all_terms for source in terms.sources}
    for stretch in evidence.unwatched:
        # A broker also tells of lamps and plugs that are offline, which are nothing to the client.
        is_idle = (
            stretch.cause == "offline" and stretch.source and (stretch.owner, stretch.source) not in used
        )
        if stretch.cause in BLIND_CAUSES and not is_idle:
            device = snapshot.site.device.get(stretch.owner)
            name = device.label if device else stretch.owner
            for start, end in clip([(stretch.start, stretch.end)], *past):
                yield Outage(start, end, stretch.cause, device=name or None, source=stretch.source)
