"""Prompts the targets that ask for it when a round opens."""

import logging
from functools import partial

from watchclock_notifier.asker import Asker
from watchclock_notifier.dispatcher import send_safely
from watchclock_notifier.feature import Context, Worker
from watchclock_notifier.store import Kind
from watchclock_shared.features.alerts.messages import PushResult
from watchclock_shared.features.rounds.messages import AskOpenings, Opening, Openings
from watchclock_shared.messages.status import Beat
from watchclock_shared.runtime.every import Every
from watchclock_shared.site.model import Site, Target
from watchclock_shared.text.language import speaking
from watchclock_shared.time.durations import FOREVER, SECOND

from .rules import still_of_use, to_prompt, word_prompt

log = logging.getLogger("notifier")
PROMPTED = Kind("prompted", dict[str, int])  # by target

_ASK_EVERY = 20 * SECOND
"""Besides at each opening. This is what retries a prompt, and notices an edit or the end of a mute."""


class Prompter(Worker):
    """Sends a prompt, which is not an alert, when a round opens. It has a lane of its own and no pace, so it
    never holds one up.

    It is sent only on a fresh answer from the timer, so a retry is dropped once the round is walked or muted.
    """

    def __init__(self, notifier: Context) -> None:
        self._host = host = notifier.host
        self._notifier = notifier
        self._stored = notifier.store[PROMPTED]
        self._openings: Asker[Openings] = Asker(host)
        self._ask_time = Every(host.clock, _ASK_EVERY)
        self._next_opening = FOREVER
        self._sending: set[str] = set()  # targets

    def hear(self, beat: Beat) -> None:
        site = self._host.site
        if self._openings.busy or not (site.routes and any(target.prompts for target in site.targets)):
            return
        if self._ask_time.wait() <= 0 or (beat.judged_until or 0) >= self._next_opening:
            self._openings.ask(AskOpenings())

    def tick(self) -> None:
        answer = self._openings.take_answer()
        if answer is None:
            return
        self._ask_time.restart()
        self._next_opening = answer.next_at or FOREVER
        now = self._host.clock.now()
        site = self._host.site  # read once, since another thread replaces it
        for target_id, prompted in list(self._stored.all.items()):
            self._remember(target_id, still_of_use(prompted, now))
        for target in site.targets:
            may_send = target.prompts and target.id not in self._sending
            if may_send and (openings := to_prompt(answer.items, self._prompted(target.id), now)):
                self._start(target, openings, site, now)

    def _start(self, target: Target, openings: list[Opening], site: Site, now: int) -> None:
        # Unlike an alert, it is recorded before it is sent. A prompt that is lost in a crash hides
        # nothing, while a second one would send the guard round again.
        self._remember(
            target.id, self._prompted(target.id) | {each.route: each.opens_at for each in openings}
        )
        self._notifier.store.save()
        self._sending.add(target.id)
        with speaking(site.language_of(target)):
            push = word_prompt(openings, site, now)

        def send_and_report() -> None:
            result = send_safely(self._notifier.send, target, push)
            self._host.post(partial(self._finish, target, openings, result, now))

        self._host.lane(f"{target.id} prompts")(send_and_report)

    def _finish(self, target: Target, openings: list[Opening], result: PushResult, started_at: int) -> None:
        self._sending.discard(target.id)
        self._notifier.dispatcher.finish_extra(target, "prompt", result, started_at)
        log.info("A prompt to %s: %s", target.id, result.error or "delivered")
        if result.error and not result.uncertain:
            unsent = {opening.route for opening in openings}
            prompted = self._prompted(target.id)
            self._remember(target.id, {route: at for route, at in prompted.items() if route not in unsent})

    def _prompted(self, target_id: str) -> dict[str, int]:
        return self._stored.all.get(target_id, {})

    def _remember(self, target_id: str, prompted: dict[str, int]) -> None:
        if not prompted:
            self._stored.drop(target_id)
        elif prompted != self._prompted(target_id):
            self._stored.put(target_id, prompted)
