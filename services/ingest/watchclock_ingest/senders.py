"""Remembers each device's tokens and each sender's address, to tell whose a refused request is."""

import json
import logging
from collections import Counter
from collections.abc import Iterator
from functools import partial

import gevent

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.runtime.host import Host
from watchclock_shared.runtime.server import off_the_loop
from watchclock_shared.site.model import Site
from watchclock_shared.storage.files import write_whole

from .shared_addresses import Address, is_shared, parse_address

FILENAME = "senders.json"
_TOKENS_KEPT = 4  # for each device, with its present one
_SECONDS_BETWEEN_SAVES = 5
log = logging.getLogger("ingest")


class Senders:
    """It is kept in a file, since a token is often changed along with a restart. It lets nobody in."""

    def __init__(self, host: Host) -> None:
        self._host = host
        self._path = host.data / FILENAME
        self._tokens: dict[str, list[str]] = {}  # by device, the latest last
        self._addresses: dict[str, str] = {}  # by sender, where its last good token came from
        self._behind_proxy: set[str] = set()  # the senders whose address there is a proxy's
        self._site: Site | None = None
        self._unsaved = False
        self._saver: gevent.Greenlet | None = None
        self._load()
        self._follow_site()

    def note(self, sender: Device | Checkpoint | Watcher, address: str, by_proxy: bool) -> None:
        """It has given its present token from there."""
        self._follow_site()
        name = _name(sender)
        if self._addresses.get(name) != address or (name in self._behind_proxy) != by_proxy:
            self._addresses[name] = address
            if by_proxy:
                self._behind_proxy.add(name)
            else:
                self._behind_proxy.discard(name)
            self._save_soon()

    def is_behind_proxy(self, device: Device) -> bool:
        return _name(device) in self._behind_proxy

    def users_by_address(self) -> Counter[Address]:
        """How many senders each address is known for, by the site file or by their last requests."""
        return Counter(address for sender in self._all() for address in self._addresses_of(sender))

    def tokens(self) -> Iterator[tuple[str, Device]]:
        """Present and former ones, but none that has since been given to someone else."""
        self._follow_site()
        site = self._host.site
        for device in site.devices:
            for token in self._tokens.get(device.id, []):
                if site.holder.get(token, device) is device:
                    yield token, device

    def alone_at(self, caller: str, by_site_file_only: bool) -> Device | None:
        """The device at this address, unless anyone else is known to use it too."""
        address = parse_address(caller)
        if address is None:
            return None
        there = [sender for sender in self._all() if address in self._addresses_of(sender)]
        if len(there) != 1 or not isinstance(there[0], Device):
            return None
        device = there[0]
        if declared := _declared_addresses(device):
            # If it is heard from another address than its own, something in between relays for it.
            return device if address in declared else None
        return None if by_site_file_only or is_shared(address) else device

    def last_address(self, sender: Device | Checkpoint | Watcher) -> Address | None:
        address = self._addresses.get(_name(sender))
        return parse_address(address) if address else None

    def _all(self) -> list[Device | Checkpoint | Watcher]:
        site = self._host.site
        return [*site.devices, *site.checkpoints, *site.watchers]

    def _addresses_of(self, sender: Device | Checkpoint | Watcher) -> set[Address]:
        last = self.last_address(sender)
        return _declared_addresses(sender) | ({last} if last else set())

    def _follow_site(self) -> None:
        """A device that is missing from the site file keeps its tokens, since it may be back in a moment."""
        site = self._host.site
        if site is self._site:
            return
        self._site = site
        for device in site.devices:
            known = self._tokens.get(device.id, [])
            if device.token and known[-1:] != [device.token]:
                former = [token for token in known if token != device.token]
                self._tokens[device.id] = [*former, device.token][-_TOKENS_KEPT:]
                self._save_soon()

    def _load(self) -> None:
        try:
            saved = json.loads(self._path.read_bytes())
            self._tokens = dict(saved["tokens"])
            self._addresses = dict(saved["addresses"])
            self._behind_proxy = set(saved.get("behind_proxy", []))
        except FileNotFoundError:
            pass
        except (OSError, ValueError, KeyError, TypeError):
            log.warning("Cannot read %s, so former tokens and addresses are forgotten", FILENAME)

    def _save_soon(self) -> None:
        self._unsaved = True
        if not self._saver:
            self._saver = gevent.spawn(self._save_while_changing)

    def _save_while_changing(self) -> None:
        while self._unsaved:
            self._unsaved = False
            saved = {
                "tokens": self._tokens,
                "addresses": self._addresses,
                "behind_proxy": sorted(self._behind_proxy),
            }
            content = json.dumps(saved).encode()
            try:
                off_the_loop(partial(write_whole, self._path, content))
            except OSError as error:
                log.warning("Cannot write %s: %s", FILENAME, error.strerror)
            # A sender that hops between addresses must not cost a disk sync for each request.
            gevent.sleep(_SECONDS_BETWEEN_SAVES)


def _name(sender: Device | Checkpoint | Watcher) -> str:
    """A device and a watcher may have the same id."""
    return f"{type(sender).__name__}/{sender.id}"


def _declared_addresses(sender: Device | Checkpoint | Watcher) -> set[Address]:
    if not isinstance(sender, Device):
        return set()
    probed = parse_address(sender.probe[0]) if sender.probe else None
    return {address for address in (sender.address, probed) if address}
