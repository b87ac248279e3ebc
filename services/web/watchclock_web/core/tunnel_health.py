"""Whether the site's HTTPS address works, for pages and for the timer."""

import logging
from contextlib import suppress
from typing import NamedTuple

from watchclock_shared.errors import Refusal
from watchclock_shared.features.tunnel.records import TunnelState
from watchclock_shared.messages.status import NotifierStatus
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import MINUTE, SECOND

from .outbox import Outbox

log = logging.getLogger("tunnel")
_NOT_OPEN_YET = "The tunnel is still being opened"
_SHOWN_AFTER = 10 * SECOND


class _Told(NamedTuple):
    is_down: bool
    at: int


class TunnelHealth:
    """The tunnel's own thread says how each try went. It counts as down from the last that worked.

    Times are running time.
    """

    def __init__(self, host: Host, outbox: Outbox) -> None:
        self._host = host
        self._outbox = outbox
        self.trouble: str | None = _NOT_OPEN_YET
        self.banner: str | None = None
        """The trouble, once it has lasted at an address that phones use."""
        self._worked_at = self._failed_at = self._alone_from = host.clock.running()
        self._told: _Told | None = None

    def works(self) -> None:
        if self.trouble:
            log.info("The tunnel works")
        self._worked_at = self._host.clock.running()
        self.trouble = None

    def fails(self, trouble: str = _NOT_OPEN_YET) -> None:
        if self.trouble is None:
            self._failed_at = self._alone_from = self._host.clock.running()
        if trouble not in (self.trouble, _NOT_OPEN_YET):
            log.warning("The tunnel is down. %s", trouble)
        self.trouble = trouble

    def tick(self, notifier: NotifierStatus | None) -> bool:
        """Tells the timer, and gives whether screens must be drawn again."""
        site, now, trouble, before = self._host.site, self._host.clock.running(), self.trouble, self.banner
        if site.tunnel and site.tunnel_address:
            if notifier and any(each.error for each in notifier.control_rooms if each.id == site.tunnel.id):
                self._alone_from = now
            self.banner = trouble if now - self._failed_at >= _SHOWN_AFTER else None
            self._tell_timer(trouble, now)
        else:  # no phone depends on it
            self.banner = self._told = None
            self._worked_at = self._failed_at = self._alone_from = now
        return self.banner != before

    def _tell_timer(self, trouble: str | None, now: int) -> None:
        told, is_down = self._told, trouble is not None
        if told and told.is_down == is_down and not (is_down and now - told.at >= MINUTE):
            return
        state = (
            TunnelState(now - self._worked_at, now - self._alone_from, trouble)
            if trouble
            else TunnelState(None)
        )
        with suppress(Refusal):  # it is tried again at the next tick
            self._outbox.store(state)
            self._told = _Told(is_down, now)
