"""When it is worth telling someone that the tunnel is down."""

from watchclock_shared.features.tunnel.alerts import TunnelDown
from watchclock_shared.features.tunnel.records import TunnelState
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.time.durations import MINUTE
from watchclock_timer.engine.decisions import Open, Resolve, Restate, Wait

TOLD_AFTER = MINUTE


def tunnel_down(state: TunnelState, standing: Alert | None, now: int) -> Open | Restate | Resolve | Wait:
    if state.down_for is None:
        return Resolve("heard")
    facts = TunnelDown(trouble=state.trouble)
    if standing and standing.well_since is None:
        return Restate(facts, standing.since, is_news=False)
    if standing is None and state.alone_for < TOLD_AFTER:
        return Wait("it may only be restarting, or the control room is out of reach, which has its own alert")
    return Open(facts, since=now - state.waited - state.down_for, may_flap=True)
