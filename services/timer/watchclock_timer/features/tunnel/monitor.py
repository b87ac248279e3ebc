"""Puts in doubt the time in which phones could not come through the tunnel, and tells of it."""

from watchclock_shared.features.tunnel.records import TunnelState
from watchclock_timer.engine.arrivals import Arrival
from watchclock_timer.engine.decisions import Resolve
from watchclock_timer.engine.monitor import Monitor
from watchclock_timer.engine.unwatched import Unwatched
from watchclock_timer.features.checkpoints.rules.sight import PHONES
from watchclock_timer.features.phones.monitor import note_cut_off

from .rules import tunnel_down


class Tunnel(Monitor):
    """That time is doubtful and not blind, since phones on the site's own network still get through."""

    name = "the tunnel"
    hears = (TunnelState,)

    def subjects(self) -> list[str]:
        return [] if self.context.site.tunnel else [self.context.site.id]

    def judge(self, subject: str) -> None:
        """Ends all that is left of a tunnel which has been switched off."""
        if self.context.site.tunnel is None:
            note_cut_off(self.context, "tunnel", None)
            self.carry_out("tunnel_down", subject, Resolve("removed"))

    def hear(self, arrival: Arrival) -> None:
        state, site = arrival.record, self.context.site
        assert isinstance(state, TunnelState)
        if site.tunnel is None or arrival.stale:
            return
        note_cut_off(
            self.context, "tunnel", None if state.down_for is None else state.down_for + state.waited
        )
        standing = self.ledger.alerts.standing("tunnel_down").get(site.id)
        self.carry_out("tunnel_down", site.id, tunnel_down(state, standing, self.context.now))

    def doubt_without(self, arrival: Arrival) -> list[Unwatched]:
        state = arrival.record
        if not isinstance(state, TunnelState) or state.down_for is None:
            return []
        return [Unwatched(owner=PHONES, start=arrival.at - state.waited - state.down_for, cause="fault")]
