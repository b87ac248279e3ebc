"""The notifier as a service."""

from dataclasses import replace
from functools import partial

from watchclock_shared.features import TRAITS
from watchclock_shared.features.system.alerts import TimerDown
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.messages.status import FRESH, Beat, NotifierStatus, TargetStatus
from watchclock_shared.runtime.every import Every
from watchclock_shared.runtime.host import Host
from watchclock_shared.site.model import Target
from watchclock_shared.time.durations import MINUTE, SECOND

from . import deadman, sender
from .deliveries import Deliveries, Roster
from .dispatcher import Dispatcher, Send, Trials
from .feature import Context, Wait, wait_on_this_thread
from .features import FEATURES
from .follower import Follower
from .rules.clock import SetBack
from .rules.health import chain_works, push_problem
from .store import Store

TIMER_DOWN_AFTER = 2 * MINUTE
_CATCH_UP_PATIENCE = 5 * SECOND


class Notifier:
    """The service that tells people of alerts. It wires its parts together and ticks them.

    The `Follower` reads alerts from the timer, `Deliveries` works out what each target is owed, and the
    `Dispatcher` sends it. The notifier also watches the timer, and raises an alert of its own if that stops.
    Whatever else is sent is the work of a feature.
    """

    def __init__(
        self,
        host: Host,
        send: Send | None = None,
        fetch: deadman.Fetch = deadman.fetch,
        wait: Wait = wait_on_this_thread,
    ) -> None:
        self._host = host
        self._site = host.site
        self._send = send or partial(sender.send, host.data)
        self.store = Store(host, [kind for feature in FEATURES for kind in feature.entries])
        self._roster = Roster(host, self.store)
        self.deliveries = Deliveries(host, self.store, self._roster)
        self._follower = Follower(host, self.store, self.deliveries)
        self._dispatcher = Dispatcher(host, self.store, self.deliveries, self._send)
        context = Context(host, self.store, self._dispatcher, self._send, wait)
        self._workers = [feature.worker(context) for feature in FEATURES]
        self._deadman = deadman.Deadman(host, fetch)
        self._beat: Beat | None = None
        self._status: NotifierStatus | None = None
        self._own = self.deliveries.standing_own_alert()  # "the timer is gone", while that stands
        self._clock_watch = ClockWatch(host)
        self._second = Every(host.clock, SECOND)
        self._status_time = Every(host.clock, 5 * SECOND)
        # These three are countdowns: each is restarted while all is well, and runs out when it is not.
        self._beat_fresh = Every(host.clock, FRESH)
        self._beat_overdue = Every(host.clock, TIMER_DOWN_AFTER, first=TIMER_DOWN_AFTER)
        self._catching_up = Every(host.clock, _CATCH_UP_PATIENCE, first=_CATCH_UP_PATIENCE)
        host.rpc.on(Beat, self._hear, host.post)
        self._trials = Trials(host, self._dispatcher, self._send)
        self._sends_through_apprise = send is None
        self._url_mistakes: dict[str, str | None] = {}  # by target
        self._check_urls()

    def tick(self) -> int:
        """Returns the milliseconds until it should be called again."""
        self._follow_the_clock()
        self._follow_the_site_file()
        self._follower.tick()
        if self._follower.caught_up:
            self._catching_up.restart()
        if self._own is None and self._beat_overdue.wait() <= 0:
            self._say_timer_is_gone()
        wait = self._dispatch()
        for worker in self._workers:
            worker.tick()
        self.store.save()
        self.deliveries.save_still_owed()
        if self._second.due():
            self._report()
            self._tick_deadman()
        return min(wait, SECOND, *(worker.wait() for worker in self._workers))

    def is_well(self) -> bool:
        """Whether pushes move. A tick that keeps failing gives no status, so that counts against it too."""
        return self._status is not None and not self._status.problem and self._status_time.wait() > -FRESH

    def close(self) -> None:
        self.store.close()

    def _dispatch(self) -> int:
        # What is still unread in the feed may withdraw an alert, or belong in the same digest, so pushes
        # wait for it. They wait only a few seconds, or a dead timer would hold them back for ever.
        if not self._follower.caught_up and self._catching_up.wait() > 0:
            return SECOND
        return self._dispatcher.tick() - self._host.clock.now()

    def _hear(self, beat: Beat) -> None:
        self._beat = beat
        self._host.clock.follow(beat.now, beat.lead)
        self._beat_fresh.restart()
        self._follow_the_clock()  # at once, or a time noted before the next tick would be moved back too
        self._follower.hear(beat)
        if beat.problem:
            return  # a timer that beats but cannot judge is as good as gone
        self._beat_overdue.restart()
        for worker in self._workers:
            worker.hear(beat)
        if self._own:
            resolved = replace(self._own, status="resolved", reason="heard", resolved_at=beat.now)
            self.deliveries.learn(resolved, is_new=False)
            self._own = None

    def _follow_the_clock(self) -> None:
        if set_back := self._clock_watch.set_back():
            self.deliveries.set_back(set_back)
            self._dispatcher.set_back(set_back)
            self._own = self.deliveries.standing_own_alert()

    def _follow_the_site_file(self) -> None:
        if self._roster.forget_long_absent():
            self.deliveries.reroute()
        before = self._site
        self._site = self._host.site
        if self._site is before:
            return
        self._roster.follow(self._site)
        self.deliveries.reroute()
        self._check_urls()
        for target in self._site.targets:
            if before.target.get(target.id) != target:
                self._dispatcher.retry_at_once(target.id)

    def _check_urls(self) -> None:
        """Checks each target's URL. That also loads Apprise, which the first alert should not wait for."""

        def check() -> None:
            self._url_mistakes = {target.id: sender.url_mistake(target) for target in self._site.targets}

        if self._sends_through_apprise:
            self._host.lane("urls")(check)

    def _say_timer_is_gone(self) -> None:
        site = self._site
        now = self._host.clock.now()
        since = now - TIMER_DOWN_AFTER
        problem = self._beat.problem if self._beat and self._beat_fresh.wait() > 0 else None
        facts = TimerDown(
            since=since, missing="timer" if self._host.bus.connected else "broker", problem=problem
        )
        words = facts.words(site.zone, now)
        self._own = Alert(
            id=f"own-{now}",
            rule="timer_down",
            subject=site.id,
            facts=facts,
            title=words.title,
            detail=words.detail,
            severity=TRAITS["timer_down"].severity,
            status="open",
            opened_at=now,
            since=since,
            escalate_from=now,
        )
        self.deliveries.learn(self._own, is_new=True)

    def _status_of_pushes(self, target: Target) -> TargetStatus:
        status = self._dispatcher.status(target.id)
        status.error = status.error or self._url_mistakes.get(target.id)
        return status

    def _status_with_extras(self, target: Target) -> TargetStatus:
        status = self._status_of_pushes(target)
        proof = self._dispatcher.proof(target)
        status.delivered_at = proof.delivered_at
        if proof.error and not status.error:
            status.error = proof.error
            status.failing_since = proof.failed_at
        return status

    def _report(self) -> None:
        targets = [self._status_with_extras(target) for target in self._site.targets]
        status = NotifierStatus(targets, problem=self._push_problem())
        for worker in self._workers:
            status = worker.add_status(status)
        if self._status_time.due() or status != self._status:
            self._status = status
            self._host.rpc.tell("web", status)

    def _tick_deadman(self) -> None:
        fresh_beat = self._beat if self._beat_fresh.wait() > 0 else None
        self._deadman.tick(chain_works(fresh_beat, self.is_well(), can_store=not self.store.failing))

    def _push_problem(self) -> str | None:
        # A failed test or prompt is soon given up, so it would count long after its fault had ended.
        targets = [self._status_of_pushes(target) for target in self._site.targets]
        return push_problem(targets, self._dispatcher.stuck_targets())


class ClockWatch:
    """Compares the clock with running time, which nothing can set.

    A leap forward needs no mending. It only brings waits to their end, as a sleep of the computer should.
    """

    def __init__(self, host: Host) -> None:
        self._clock = host.clock
        self._offset: int | None = None

    def set_back(self) -> SetBack | None:
        """Any step back since the last call. The first call allows for one since the last run."""
        now = self._clock.now()
        before = self._offset
        self._offset = now - self._clock.running()
        if before is None:
            return SetBack(step=0, now=now)
        step = before - self._offset
        # Less than a second is only the time between our two readings, and can hold up nothing for long.
        return SetBack(step, now) if step >= SECOND else None
