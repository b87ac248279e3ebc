"""The bus over MQTT 5."""

import logging
import secrets
import socket
import threading
import time
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

import paho.mqtt.client as mqtt
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from ..errors import Refusal
from .base import Bus, Packet

log = logging.getLogger("bus")
_KEEPALIVE_SECONDS = 10
_DEFAULT_PORTS = {"mqtt": 1883, "mqtts": 8883}


class _Client(mqtt.Client):
    def loop_forever(self, timeout: float = 1.0, retry_first_connection: bool = False) -> MQTTErrorCode:
        """Runs paho's loop and outlives any exception, which would leave a dead client claiming to be
        connected.
        """
        while True:
            try:
                return super().loop_forever(timeout, retry_first_connection)
            except Exception:
                log.exception("The broker connection failed, and is being made afresh")
                time.sleep(1)
                with suppress(OSError, ValueError):
                    self.reconnect()


class MqttBus(Bus):
    """A connection to a real broker, which it remakes for as long as it runs. `trouble` says what is wrong.

    Make it in the process that uses it: a paho client does not survive a fork.
    """

    def __init__(self, url: str, will: Packet | None = None) -> None:
        super().__init__(will)
        try:
            parts = urlsplit(url)
            self._address = (parts.hostname or "", parts.port or _DEFAULT_PORTS[parts.scheme])
            if parts.scheme not in _DEFAULT_PORTS or not parts.hostname:
                raise ValueError
        except (ValueError, KeyError):
            raise Refusal("The broker's address must look like mqtt://user:password@host:1883") from None
        self.trouble: str | None = None
        # The id is random, since the broker disconnects a client when another connects with the same id.
        client = _Client(CallbackAPIVersion.VERSION2, secrets.token_hex(11), protocol=mqtt.MQTTv5)
        if parts.username:
            client.username_pw_set(unquote(parts.username), unquote(parts.password or ""))
        if parts.scheme == "mqtts":
            client.tls_set()
        if will:
            client.will_set(will.topic, will.payload, qos=1, retain=True)
        client.reconnect_delay_set(1, 2)
        client.connect_timeout = 2
        client.on_socket_open = self._socket_opened
        client.on_connect = self._connected
        client.on_connect_fail = lambda *_: self._complain("cannot be reached")
        client.on_disconnect = self._disconnected
        client.on_subscribe = self._subscribed
        client.on_publish = self._published
        client.on_message = self._received
        self._client = client

    def start(self) -> None:
        self._client.connect_async(*self._address, keepalive=_KEEPALIVE_SECONDS, clean_start=True)
        self._client.loop_start()

    def stop(self) -> None:
        if self.connected and self.will:
            # The broker publishes a will only for a client that vanishes, not one that says goodbye.
            with suppress(RuntimeError):
                sent = self._client.publish(self.will.topic, self.will.payload, qos=1, retain=True)
                sent.wait_for_publish(0.5)
        self.connected = False
        self._client.disconnect()
        # Its thread may be stuck looking up a name, which must not hold up a shutdown.
        stopper = threading.Thread(target=self._client.loop_stop, daemon=True)
        stopper.start()
        stopper.join(0.3)

    def _send(self, packet: Packet, retain: bool) -> bool:
        properties = None
        if packet.content_type:
            properties = Properties(PacketTypes.PUBLISH)  # type: ignore[no-untyped-call]
            properties.ContentType = packet.content_type
        sent = self._client.publish(packet.topic, packet.payload, qos=1, retain=retain, properties=properties)
        return sent.rc == mqtt.MQTT_ERR_SUCCESS

    @staticmethod
    def _socket_opened(_client: mqtt.Client, _data: Any, connection: Any) -> None:
        # Otherwise TCP holds small packets back to join them, and a question and its answer take 90 ms.
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

    def _connected(self, client: mqtt.Client, _data: Any, _flags: Any, code: ReasonCode, _more: Any) -> None:
        if code.is_failure:
            self._complain(f"refused our login ({code})")
            return
        self.trouble = None
        log.info("Connected to the broker at %s:%d", *self._address)
        for wanted in self.subscriptions:
            client.subscribe(wanted.pattern, options=SubscribeOptions(qos=1, noLocal=not wanted.echo))
        self._announce_connection()

    def _received(self, _client: Any, _data: Any, message: mqtt.MQTTMessage) -> None:
        content_type = getattr(message.properties, "ContentType", None)
        self.receive(Packet(message.topic, bytes(message.payload), bool(message.retain), content_type))

    def _disconnected(self, *_: Any) -> None:
        if self.connected:
            self.connected = False
            self._complain("has gone")

    def _subscribed(self, _client: Any, _data: Any, _id: int, codes: list[ReasonCode], _more: Any) -> None:
        if any(code.is_failure for code in codes):
            self._complain("refused a subscription; check its ACL")

    def _published(self, _client: Any, _data: Any, _id: int, code: ReasonCode, _more: Any) -> None:
        if code.is_failure:
            self._complain(f"refused a message ({code}); check its ACL")

    def _complain(self, what: str) -> None:
        host, port = self._address
        trouble = f"The broker at {host}:{port} {what}"
        if trouble != self.trouble:
            self.trouble = trouble
            log.warning("%s", trouble)
