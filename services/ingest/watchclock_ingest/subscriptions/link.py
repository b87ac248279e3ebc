"""Decides when the timer is told that a device, or one of its sources, can or cannot be heard."""

from collections import defaultdict
from collections.abc import Callable

from watchclock_shared.features.devices.records import Link
from watchclock_shared.time.clock import Clock
from watchclock_shared.time.durations import MINUTE
from watchclock_shared.vocabulary import LinkTrouble

from .model import Lost, SourceState, remember


class LinkState:
    """A connection is settled once the broker has sent all that it had retained or queued.

    Until then nothing is told, since the last of those messages may say that the sender is offline.
    """

    def __init__(
        self, device: str, clock: Clock, store: Callable[[Link], None], doubted: Callable[[], dict[str, int]]
    ) -> None:
        self._device = device
        self._clock = clock
        self._store = store
        self._doubted = doubted
        self.settled = False
        self._trouble: LinkTrouble | None = None
        self._trouble_told_at = 0
        # It outlasts a connection, since a broker that restarts may forget a retained "offline".
        self.sender_offline = False
        self.sender_has_spoken = False
        self.topic_is_proven = False
        self._sources_told: dict[str, bool] = {}  # on this connection, whether each is online
        self._sources_untold: dict[str, SourceState] = {}

    @property
    def is_up(self) -> bool:
        return self.settled and not self.sender_offline

    def answered(self, is_sign: bool) -> None:
        """The broker has answered on a connection that is settled, or is now."""
        self.settled = True
        if self.sender_offline:
            self._tell_trouble("offline")
        else:
            self._trouble = None
            if is_sign:
                unproven = not self.topic_is_proven
                self._store(Link(self._device, topic_unproven=unproven, doubted=self._doubted()))
            self._tell_sources()

    def lost(self, lost: Lost) -> None:
        self.settled = False
        self._sources_told.clear()
        self._tell_trouble(lost.trouble)

    def say(self, sender_online: bool | None, sources: dict[str, SourceState]) -> None:
        """Takes what one message said. Word of a source waits while its whole sender is offline."""
        for source, state in sources.items():
            remember(self._sources_untold, source, state)
        has_changed = sender_online == self.sender_offline
        if sender_online is not None:
            self.sender_offline = not sender_online
            self.sender_has_spoken = True
        if has_changed and self.settled:
            self.answered(is_sign=True)
        elif self.is_up:
            self._tell_sources()

    def is_offline(self, source: str) -> bool:
        """Whether that is the last word on it, on this connection."""
        untold = self._sources_untold.get(source)
        return not (untold.online if untold else self._sources_told.get(source, True))

    def _tell_trouble(self, trouble: LinkTrouble) -> None:
        """It is said again each minute, in case the ledger has been restored from before the first."""
        running = self._clock.running()
        if trouble != self._trouble or running - self._trouble_told_at >= MINUTE:
            self._trouble = trouble
            self._trouble_told_at = running
            self._store(Link(self._device, trouble))

    def _tell_sources(self) -> None:
        """Those that change together go in one record, so that the timer never sees only some of them."""
        changed: dict[SourceState, list[str]] = defaultdict(list)
        for source, state in self._sources_untold.items():
            if self._sources_told.get(source) != state.online:
                remember(self._sources_told, source, state.online)
                changed[SourceState(online=True) if state.online else state].append(source)
        for state, (first, *others) in changed.items():
            sent_at = state.last_sent_at
            self._store(
                Link(
                    self._device,
                    trouble=None if state.online else "offline",
                    source=first,
                    quiet_for=None if sent_at is None else max(self._clock.now() - sent_at, 0),
                    part_of=state.part_of,
                    also=tuple(others),
                )
            )
        self._sources_untold.clear()
