"""Hands the timer what a control room's operators did, and keeps its answers until that room has them."""

from concurrent.futures import Future
from functools import partial
from http import HTTPStatus

from watchclock_shared.features.control_room.link import MOST_COMMANDS, Obeyed, SiteReply
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.messages.question import Done
from watchclock_shared.runtime.host import Host
from watchclock_shared.time.durations import FOREVER, SECOND

from .rules import as_order

_TAKEN_WITHIN = 7 * SECOND


class Obeying:
    """It stores nothing. A command comes until it is confirmed, and the timer obeys an id once."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._asked: list[Future[Done]] = []
        self._answers: dict[str, Obeyed] = {}
        self._sent_at: dict[str, int] = {}

    @property
    def obeyed(self) -> list[Obeyed]:
        """The answers to send. One is sent again if its command goes on coming."""
        lately = self._host.clock.running() - _TAKEN_WITHIN
        return [each for name, each in self._answers.items() if self._sent_at.get(name, -FOREVER) < lately]

    def note_sent(self, sent: list[Obeyed]) -> None:
        self._sent_at = {name: at for name, at in self._sent_at.items() if name in self._answers}
        self._sent_at |= dict.fromkeys((each.command for each in sent), self._host.clock.running())

    def take(self, reply: SiteReply, room: ControlRoom) -> None:
        commands = {each.id: each for each in reply.commands[:MOST_COMMANDS]}
        self._answers = {name: answer for name, answer in self._answers.items() if name in commands}
        for unanswered in self._asked:
            unanswered.cancel()
        self._asked = []
        for command in commands.values():
            if command.id not in self._answers:
                asked = self._host.rpc.ask("timer", as_order(command, room, room.name or reply.name))
                asked.add_done_callback(partial(self._answered, command.id))
                self._asked.append(asked)

    def _answered(self, command: str, asked: Future[Done]) -> None:
        if asked.cancelled():
            return
        refusal = asked.exception()
        if getattr(refusal, "status", 0) != HTTPStatus.SERVICE_UNAVAILABLE:
            answer = Obeyed(command=command, refusal=str(refusal) if refusal else None)
            self._host.post(partial(self._note, answer))

    def _note(self, answer: Obeyed) -> None:
        self._answers[answer.command] = answer
