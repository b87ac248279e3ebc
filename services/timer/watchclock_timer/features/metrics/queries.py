"""What the metrics are made from. It judges no round, since that is slow on a site of many routes."""

from watchclock_shared.features.control_room.messages import AskSiteMarks
from watchclock_shared.features.metrics.messages import AskSiteMetrics, SiteMetrics
from watchclock_shared.features.rounds.messages import RouteState, route_key
from watchclock_shared.storage.disk import Disk
from watchclock_timer.engine.queries import Snapshot
from watchclock_timer.features.checkpoints.queries import checkpoint_views
from watchclock_timer.features.checkpoints.store.mutes import MuteStore
from watchclock_timer.features.checkpoints.store.states import CheckpointStates
from watchclock_timer.features.control_room.queries import site_marks
from watchclock_timer.features.devices.queries import device_views
from watchclock_timer.features.rounds.queries import reader_of
from watchclock_timer.features.rounds.rules.progress import state_of, to_be_walked
from watchclock_timer.features.rounds.store import Plans, RouteStates


def site_metrics(snapshot: Snapshot, _ask: AskSiteMetrics) -> SiteMetrics:
    site = snapshot.site
    ledger = snapshot.ledger
    with_threshold = [point.id for point in site.checkpoints if point.threshold]
    routes = [name for name in site.route if name in ledger[Plans].all]
    room = Disk.under(snapshot.data)
    return SiteMetrics(
        last_seen={
            name: state.last_seen for name, state in ledger[CheckpointStates].some(site.checkpoint).items()
        },
        checkpoint_states={point.id: point.state for point in checkpoint_views(snapshot, with_threshold)},
        route_states=_route_states(snapshot, routes),
        settled_rounds={name: ledger[RouteStates][name].closed for name in routes},
        devices=device_views(snapshot, site.device),
        sites=site_marks(snapshot, AskSiteMarks()),
        alerts=ledger.alerts.standing_counts(),
        disk_free_bytes=room.free,
        disk_bytes=room.size,
    )


def _route_states(snapshot: Snapshot, routes: list[str]) -> dict[str, RouteState]:
    now = snapshot.now
    alerts = snapshot.ledger.alerts.standing("round")
    muted = {mute.checkpoint for mute in snapshot.ledger[MuteStore].during((now, now + 1))}
    states = {}
    for name in routes:
        is_open = to_be_walked(reader_of(snapshot, name).unstored, now) is not None
        states[name] = state_of(is_open, alerts.get(name), is_muted=route_key(name) in muted)
    return states
