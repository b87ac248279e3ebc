"""Typed messages, questions and answers between services, on the `internal/` topics."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import Any, TypeVar, cast

from pydantic import ValidationError

from ..errors import Refusal
from ..messages.question import Question
from ..messages.topics import Topics
from ..messages.wire import decode, encode
from ..runtime.jobs import Run
from ..text.english import ENGLISH
from ..text.language import speaking, spoken
from ..vocabulary import SERVICES, Service
from .base import Bus, Packet

A = TypeVar("A")
M = TypeVar("M")
log = logging.getLogger("rpc")

_PART_BYTES = 512 * 1024  # Mosquitto 2.1 refuses packets over 2 MB
_UNFINISHED_KEPT = 8


@dataclass(slots=True)
class _Refused:
    text: str
    status: int
    field: str | None = None


@dataclass(slots=True)
class _Letter:
    """A whole message, put together again if it came in parts."""

    sender: Service
    name: str  # of the message's class, or else "answer" or "refusal"
    id: str  # an answer has the id of its question
    payload: bytes
    language: str  # in which a question wants any words of its answer


@dataclass(slots=True)
class _Handler:
    handle: Callable[[_Letter], None]
    via: Run


@dataclass(slots=True)
class _OpenQuestion:
    answer_shape: Any
    future: Future[Any]


class Rpc:
    """How one service talks to the others. `tell` is heard by `on`, and `ask` by `answer`.

    A message is known by the name of its class. Nothing is resent here: whoever needs a message to arrive
    sends it again. A handler is run through its `via`, which chooses the thread.

    Only those of one `circle` hear each other, so two sites that share an id and a broker mix no records.
    """

    def __init__(self, bus: Bus, topics: Topics, service: Service, random: Random, circle: str = "") -> None:
        self._bus = bus
        self._topics = topics
        self._service = service
        self._random = random
        self._circle = circle
        self._handlers: dict[str, _Handler] = {}  # by the message's name
        self._waiting: dict[str, _OpenQuestion] = {}  # by letter id
        self._unfinished: dict[str, dict[int, bytes]] = {}  # by letter id, then by part
        self._lock = threading.Lock()
        bus.subscribe(topics.internal(service, "#"), self._receive)

    def tell(self, to: Service, message: object) -> bool:
        return self._send(to, type(message).__name__, self.new_id(), encode(message))

    def ask(self, to: Service, question: Question[A]) -> "Future[A]":
        """Sends a question. The answer may never come, so cancel the future to stop waiting.

        Any words in the answer, or in a refusal, are in the language that is being spoken here.
        """
        future: Future[A] = Future()
        letter_id = self.new_id()
        self._waiting[letter_id] = _OpenQuestion(question.answer_shape(), future)
        future.add_done_callback(lambda _: self._waiting.pop(letter_id, None))
        language = "" if spoken() == ENGLISH else f"@{spoken()}"
        self._send(to, type(question).__name__ + language, letter_id, encode(question))
        return future

    def on(self, shape: type[M], handler: Callable[[M], None], via: Run) -> None:
        def handle(letter: _Letter) -> None:
            if (message := _read(shape, letter)) is not None:
                handler(message)

        self._handlers[shape.__name__] = _Handler(handle, via)

    def answer(self, shape: type[M], answerer: Callable[[M], object], via: Run) -> None:
        """Has `answerer` answer that sort of question. A `Refusal` is raised again for whoever asked."""

        def handle(letter: _Letter) -> None:
            if (question := _read(shape, letter)) is None:
                return
            with speaking(letter.language):
                try:
                    payload = encode(answerer(question), cast(Any, shape).answer_shape())
                    name = "answer"
                except Refusal as refusal:
                    payload = encode(_Refused(str(refusal), refusal.status, refusal.field))
                    name = "refusal"
            self._send(letter.sender, name, letter.id, payload)

        self._handlers[shape.__name__] = _Handler(handle, via)

    def new_id(self) -> str:
        return f"{self._random.getrandbits(64):016x}"

    def _send(self, to: Service, name: str, letter_id: str, payload: bytes) -> bool:
        starts = range(0, len(payload), _PART_BYTES)
        for part, start in enumerate(starts):
            rest = f"{self._service}/{name}/{self._circle}:{letter_id}/{part}/{len(starts)}"
            topic = self._topics.internal(to, rest)
            if not self._bus.publish(topic, payload[start : start + _PART_BYTES]):
                return False
        return True

    def _receive(self, packet: Packet) -> None:
        if packet.retained:
            return  # we retain none, and someone else's would be obeyed again at every connection
        # What follows watchclock/<site>/internal/<this service>/ is as `_send` wrote it.
        match packet.topic.split("/")[4:]:
            case [sender, name, mark, part, parts] if sender in SERVICES and (part + parts).isdecimal():
                circle, _, letter_id = mark.rpartition(":")
                if circle != self._circle:
                    return
                payload = self._assemble(letter_id, int(part or 0), int(parts or 0), packet.payload)
                if payload is not None:
                    name, _, language = name.partition("@")
                    self._deliver(_Letter(sender, name, letter_id, payload, language or ENGLISH))
            case _:
                log.warning("Skipped a message on the unknown topic %r", packet.topic[:200])

    def _assemble(self, letter_id: str, part: int, parts: int, payload: bytes) -> bytes | None:
        if parts == 1:
            return payload
        with self._lock:
            pieces = self._unfinished.setdefault(letter_id, {})
            pieces[part] = payload
            if len(pieces) == parts:
                del self._unfinished[letter_id]
                return b"".join(piece for _, piece in sorted(pieces.items()))
            if len(self._unfinished) > _UNFINISHED_KEPT:
                # A letter that lost a part is never finished, and would otherwise be kept for ever.
                oldest = next(iter(self._unfinished))
                del self._unfinished[oldest]
        return None

    def _deliver(self, letter: _Letter) -> None:
        if handler := self._handlers.get(letter.name):
            handler.via(partial(handler.handle, letter))
        elif letter.name not in ("answer", "refusal"):
            log.warning("Skipped a message of the unknown type %r", letter.name[:60])
        elif question := self._waiting.get(letter.id):
            # The asker may cancel its future, on another thread, between that look-up and this.
            with suppress(InvalidStateError):
                _settle(question, letter)


def _settle(question: _OpenQuestion, reply: _Letter) -> None:
    if reply.name == "refusal":
        if refused := _read(_Refused, reply):
            question.future.set_exception(Refusal(refused.text, refused.status, refused.field))
    elif (answer := _read(question.answer_shape, reply)) is not None:
        question.future.set_result(answer)


def _read(shape: type[M], letter: _Letter) -> M | None:
    try:
        return decode(shape, letter.payload)
    except ValidationError as error:
        cause = error.errors()[0]["msg"]
        log.warning("Skipped a malformed %s from %s: %s", letter.name, letter.sender, cause)
        return None
