"""One connection to a user's broker, from its start to its end. Only this module of ingest touches paho.

It speaks MQTT 3.1.1, which every broker does. It has no thread: all its work is done in `poll`.
"""

import secrets
import selectors
import ssl
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from watchclock_shared.features.devices.mqtt import Broker
from watchclock_shared.time.clock import running_time
from watchclock_shared.time.durations import SECOND

from .model import LARGEST_PAYLOAD, Lost, Message

PATIENCE = 10 * SECOND
_POLL_SECONDS = 0.2
_KEEPALIVE_SECONDS = 30
_READS_IN_A_POLL = 200
_READ_BYTES = 2**16
_KEPT_BYTES = LARGEST_PAYLOAD + 2**17  # with the longest topic, this still leaves a payload too large
_LOGIN_REFUSALS = ("Bad user name or password", "Not authorized")
_NEVER_SUBSCRIBED = "watchclock/round-trip"


def new_client_id() -> str:
    """A broker drops a client when another comes with its id. It need not take over 23 characters."""
    return f"watchclock{secrets.token_hex(7)}"[:23]


class _Client(mqtt.Client):
    def _sock_recv(self, bufsize: int) -> bytes:
        """Reads from the socket, and drops the end of a packet that is too large. paho would hold all of a
        packet of 256 MiB, and MQTT 3.1.1 cannot ask a broker for less.
        """
        del self._in_packet["packet"][_KEPT_BYTES:]
        return super()._sock_recv(min(bufsize, _READ_BYTES))


class Connection:
    """One connection to a user's broker.

    `open` and `poll` raise `Lost`. With `keep_session`, the broker queues for us after we have gone.
    """

    def __init__(self, broker: Broker, client_id: str, filters: Sequence[str], keep_session: bool) -> None:
        self._broker = broker
        self._filters = filters
        self.awaiting = True
        """The broker has yet to answer the subscription, or the latest `ask`."""
        self.resumed = False
        """The broker had kept our session, and so may have messages queued."""
        self._inbox: list[Message] = []
        self._refusal: Lost | None = None
        self._quiet_since = running_time()
        # paho's own loop uses select(), which fails once the server has a thousand sockets open.
        self._selector = selectors.PollSelector()
        client = _Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            clean_session=not keep_session,
            protocol=mqtt.MQTTv311,
            reconnect_on_failure=False,
            manual_ack=True,
        )
        if broker.user:
            client.username_pw_set(broker.user, broker.password)
        client.on_connect = self._connected
        client.on_subscribe = self._subscribed
        client.on_unsubscribe = self._answered
        client.on_message = self._received
        self._client = client

    def open(self) -> None:
        try:
            if self._broker.tls:
                self._client.tls_set()
            self._client.connect(self._broker.host, self._broker.port, _KEEPALIVE_SECONDS)
        except ssl.SSLCertVerificationError as error:
            raise self._unreachable(
                f"has a certificate that is not trusted ({error.verify_message})"
            ) from None
        except (OSError, UnicodeError) as error:
            why = getattr(error, "strerror", None) or error
            raise self._unreachable(f"cannot be reached ({why})") from None
        self._socket: Any = self._client.socket()
        if self._socket is None:
            raise self._unreachable("closed the connection")
        self._selector.register(self._socket, selectors.EVENT_READ)
        self._quiet_since = running_time()

    def poll(self) -> list[Message]:
        """The messages that have come, after a short wait if none has. It stops at the broker's answer."""
        was_awaiting = self.awaiting
        self._read(_POLL_SECONDS, was_awaiting)
        if self._client.want_write():
            self._client.loop_write()
        self._client.loop_misc()
        messages = self._inbox
        self._inbox = []
        if messages:
            return messages  # even if the connection has ended since, which the next poll will say
        if self._refusal:
            raise self._refusal
        if self._client.socket() is None:
            raise self._unreachable("closed the connection")
        if self.awaiting and running_time() - self._quiet_since > PATIENCE:
            raise self._unreachable("does not answer")
        return []

    def ask(self) -> None:
        """Starts a round trip. paho has no call for a ping, but a broker must answer any unsubscription."""
        self.awaiting = True
        self._quiet_since = running_time()
        self._client.unsubscribe(_NEVER_SUBSCRIBED)

    def acknowledge(self, message: Message) -> None:
        self._client.ack(message.number, message.qos)

    def close(self) -> None:
        self._client.disconnect()
        if still_open := self._client.socket():
            still_open.close()
        self._selector.close()

    def _read(self, seconds: float, was_awaiting: bool) -> None:
        size = 0
        for _ in range(_READS_IN_A_POLL):
            if self._client.socket() is None or self._refusal or not self._has_bytes(seconds):
                return
            seconds = 0
            self._quiet_since = running_time()
            count = len(self._inbox)
            self._client.loop_read()
            size += sum(len(message.payload) for message in self._inbox[count:])
            if size > LARGEST_PAYLOAD or (was_awaiting and not self.awaiting):
                return

    def _has_bytes(self, seconds: float) -> bool:
        already_decrypted = self._broker.tls and self._socket.pending()
        return bool(already_decrypted or self._selector.select(seconds))

    def _connected(self, client: mqtt.Client, _data: Any, flags: Any, code: ReasonCode, _more: Any) -> None:
        if str(code) in _LOGIN_REFUSALS:
            words = "refused the login; check the user and password in the device's mqtt"
            self._refusal = Lost("wrong_login", self._say(words))
        elif code.is_failure:
            self._refusal = self._unreachable(f"turned us away ({code})")
        else:
            self.resumed = flags.session_present
            if self._filters:
                client.subscribe([(topic, 1) for topic in self._filters])
            else:
                self.awaiting = False

    def _subscribed(self, _client: Any, _data: Any, _id: int, codes: list[ReasonCode], _more: Any) -> None:
        refused = [topic for topic, code in zip(self._filters, codes, strict=False) if code.is_failure]
        if refused:
            words = f"does not let this login subscribe to {', '.join(refused)}; check its ACL"
            self._refusal = Lost("not_allowed", self._say(words))
        else:
            self.awaiting = False

    def _answered(self, *_: Any) -> None:
        self.awaiting = False

    def _received(self, _client: Any, _data: Any, sent: mqtt.MQTTMessage) -> None:
        try:
            topic = sent.topic
        except UnicodeDecodeError:
            topic = "\ufffd"  # the broker should have refused it, and it must still be acknowledged
        message = Message(
            topic,
            bytes(sent.payload),
            bool(sent.retain),
            qos=sent.qos,
            number=sent.mid,
            resent=bool(sent.dup),
        )
        self._inbox.append(message)

    def _unreachable(self, what: str) -> Lost:
        return Lost("unreachable", self._say(what))

    def _say(self, what: str) -> str:
        return f"The broker at {self._broker.address} {what}"


def trouble_with(broker: Broker, filters: Sequence[str]) -> Lost | None:
    """Tries the login and the subscription once, and leaves nothing at the broker."""
    try:
        _visit(Connection(broker, new_client_id(), filters, keep_session=False))
    except Lost as lost:
        return lost
    return None


def end_session(broker: Broker, client_id: str) -> None:
    """Ends our session at a broker, which would otherwise queue messages for us for ever."""
    with suppress(Lost):
        _visit(Connection(broker, client_id, filters=(), keep_session=False))


def _visit(connection: Connection) -> None:
    try:
        connection.open()
        while connection.awaiting:
            connection.poll()
    finally:
        connection.close()
