"""What a site can and cannot have of the gateway, over real SSH on loopback."""

import asyncio
import functools
import socket
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import asyncssh
import pytest

from tests.support import sites
from tests.support.internet import ROOM_HEADER
from watchclock_gateway.service import listen
from watchclock_gateway.switchboard import Switchboard
from watchclock_shared.errors import Refusal
from watchclock_shared.features.control_room.link import TunnelOffer
from watchclock_shared.features.tunnel.ssh import WINDOW
from watchclock_web.features.tunnel.dialling import connect, keep_dialling


def room(*parts):
    return sites.site(*parts, header=ROOM_HEADER)


class Rig:
    async def start(self, folder):
        self.folder, self.connections = folder, []
        self.switchboard = Switchboard(folder / "tunnels", room(*map(sites.watched_site, ["maple", "oak"])))
        key = asyncssh.generate_private_key("ssh-ed25519")
        listener = await listen(self.switchboard, key, "127.0.0.1", 0)
        host_key = key.export_public_key().decode()
        self.offer = TunnelOffer(
            url="https://x", host="127.0.0.1", port=listener.get_port(), host_key=host_key
        )
        return listener

    async def site(self, name, says, serve=None):
        """Dials as that site, whose web service answers every connection with those words."""

        def answer(_reader, writer):
            writer.write(says.encode())
            writer.close()

        await asyncio.start_unix_server(serve or answer, self.folder / says)
        self.connections.append(await connect(self.offer, sites.token(name), self.folder / says))
        return self.connections[-1]

    def by_hand(self, name):
        alone = {"known_hosts": None, "config": None, "client_keys": None, "agent_path": None}
        return asyncssh.connect(
            "127.0.0.1", self.offer.port, username="oak", password=sites.token(name), **alone
        )

    async def fetch(self, name):
        reader, writer = await asyncio.open_unix_connection(self.folder / f"tunnels/{name}.sites.test")
        words = await reader.read()
        writer.close()
        return words.decode()


def with_a_gateway(test):
    async def run():
        rig = Rig()
        with TemporaryDirectory(dir="/tmp") as folder:
            listener = await rig.start(Path(folder))
            await asyncio.wait_for(test(rig), 60)
            listener.close()
            for connection in rig.connections:
                connection.abort()
            await asyncio.sleep(0.05)  # for what they carried to be closed

    def plain():
        asyncio.run(run())

    return plain


@with_a_gateway
async def test_each_socket_leads_to_its_own_site_and_the_newest_connection_wins(rig):
    first = await rig.site("maple", "first")
    await rig.site("oak", "oak")
    assert [await rig.fetch(name) for name in ("maple", "oak")] == ["first", "oak"]
    second = await rig.site("maple", "second")
    await first.wait_closed()
    assert await rig.fetch("maple") == "second"
    second.abort()
    assert await rig.fetch("maple") == ""


@with_a_gateway
async def test_a_site_gets_only_its_own_socket_whatever_it_asks_for(rig):
    await rig.site("oak", "oak")
    oaks = str(rig.folder / "tunnels/oak.sock")
    async with rig.by_hand("maple") as maple:
        await maple.start_unix_server(
            lambda: lambda _, writer: (writer.write(b"maple"), writer.close()), oaks
        )
        assert [await rig.fetch(name) for name in ("maple", "oak")] == ["maple", "oak"]
        with pytest.raises(asyncssh.ChannelListenError):
            await maple.start_unix_server(lambda: None, str(rig.folder / "another"))
    assert sorted(path.name for path in rig.folder.rglob("*") if not path.is_symlink()) == [
        "maple.sock",
        "oak",
        "oak.sock",
        "tunnels",
    ]


@with_a_gateway
async def test_a_site_has_no_shell_and_cannot_make_the_gateway_connect_or_listen(rig):
    await rig.site("oak", "oak")
    async with rig.by_hand("maple") as maple:
        for attempt in (
            functools.partial(maple.run, "true"),
            maple.start_sftp_client,
            functools.partial(maple.open_connection, "127.0.0.1", rig.offer.port),
            functools.partial(maple.open_unix_connection, str(rig.folder / "tunnels/oak.sock")),
            functools.partial(maple.start_server, lambda *_: None, "127.0.0.1", 0),
        ):
            with pytest.raises((asyncssh.ChannelOpenError, asyncssh.ChannelListenError)):
                await attempt()


@with_a_gateway
async def test_a_wrong_token_or_a_wrong_gateway_is_named(rig):
    rig.switchboard.follow(room(sites.watched_site("maple"), sites.key("admin"), sites.device()))
    for token in ("elm", "admin", "box"):
        with pytest.raises(Refusal, match="does not know this site's token"):
            await connect(rig.offer, sites.token(token), rig.folder)
    another = asyncssh.generate_private_key("ssh-ed25519").export_public_key().decode()
    with pytest.raises(Refusal, match="does not have the key that the control room named"):
        await connect(replace(rig.offer, host_key=another), sites.token("maple"), rig.folder)


@with_a_gateway
async def test_only_names_in_use_get_certificates_and_an_edit_cuts_a_site_off(rig):
    def approved():
        names = [
            "hq.test",
            "MAPLE.sites.test",
            "oak.sites.test",
            "a.maple.sites.test",
            "sites.test",
            "x.test",
        ]
        return list(filter(rig.switchboard.has_a_use_for, names))

    maple = await rig.site("maple", "maple")
    assert approved() == ["hq.test", "MAPLE.sites.test"]
    oak = await rig.site("oak", "oak")
    rig.switchboard.follow(room(sites.table("watched_site", id="oak", token="a-new-token-for-oak")))
    await asyncio.gather(maple.wait_closed(), oak.wait_closed())
    assert approved() == ["hq.test", "oak.sites.test"]


@with_a_gateway
async def test_an_upload_can_put_only_a_window_ahead_of_a_panic(rig):
    is_open, held = asyncio.Event(), []
    connection = await rig.site(
        "maple", "maple", serve=lambda _, writer: (held.append(writer), is_open.set())
    )
    _, upload = await asyncio.open_unix_connection(rig.folder / "tunnels/maple.sock")
    await is_open.wait()
    await asyncio.sleep(0.1)
    connection._transport.pause_reading()  # from here on, the site's line is as slow as can be
    upload.write(bytes(10_000_000))
    await asyncio.sleep(0.3)
    on_the_line = connection._transport.get_extra_info("socket").dup().recv(10_000_000, socket.MSG_PEEK)
    assert WINDOW / 2 < len(on_the_line) < WINDOW + 1000
    for writer in (upload, *held):
        writer.transport.abort()


def test_pauses_between_dials_grow_to_a_limit_and_differ(monkeypatch):
    pauses, troubles = [], []

    async def sleep(seconds):
        pauses.append(seconds)
        if len(pauses) == 12:
            raise asyncio.CancelledError

    async def dial():
        raise Refusal("No answer")

    monkeypatch.setattr(asyncio, "sleep", sleep)
    with pytest.raises(asyncio.CancelledError):
        asyncio.run(keep_dialling(dial, troubles.append))
    assert pauses[0] <= 2 and all(10 <= each <= 20 for each in pauses[4:])
    assert (len(set(pauses)), set(troubles)) == (12, {"No answer"})
