"""Widgets for secrets. None puts its secret in an input: it asks whether to keep it."""

import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.control_room.site import WatchedSite, sites_address
from watchclock_shared.features.devices.mqtt import Broker, parse_broker
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.phones.tags import label_url
from watchclock_shared.features.uplink.site import ControlRoom
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.site.model import Key, Settings, Site
from watchclock_shared.site.tables import Destination, Table, new_token

from .pickers import Mistyped, Typed, blank_push, read_push, recipient_in, with_recipient
from .widgets import Widget


class _Secret(Widget):
    is_secret = True


@dataclass(frozen=True)
class Generated(_Secret):
    """A token or a tag. Its input is "keep", "new", or anything else for none.

    A new token is made, unless the one that its sender already has is typed in.
    """

    macro = "generated"
    offer: str  # beside the box that asks for one
    if_replaced: str
    if_removed: str = ""  # without this, it cannot be done without

    def blank(self, name: str) -> Typed:
        return Typed({name: "new"})

    def show(self, name: str, value: Any) -> Typed:
        return Typed({name: "keep" if value else ""})

    def read(self, name: str, typed: Typed, present: Any) -> object:
        own = typed.get(f"{name}.own", "").strip()
        if own and (typed.get(name) == "new" or not present):
            return own
        match typed.get(name):
            case "new":
                return new_token()
            case "keep":
                return present or new_token()
        return None if self.if_removed else present


class SecretAddress(_Secret):
    macro = "secret_address"

    def show(self, name: str, value: Any) -> Typed:
        return Typed({f"{name}.choice": "keep" if value else "new"})

    def read(self, name: str, typed: Typed, present: Any) -> object:
        match typed.get(f"{name}.choice", "keep"):
            case "keep":
                return present
            case "remove":
                return None
        address = typed.get(f"{name}.address", "").strip()
        if present and not address:
            raise Mistyped("Type the new address, or choose to keep or remove the present one.")
        return address or None


@dataclass(frozen=True)
class Push(_Secret):
    macro = "push"
    with_ntfy: bool = True

    def show(self, name: str, value: Any) -> Typed:
        typed = blank_push(name, "keep" if value else "ntfy" if self.with_ntfy else "mail")
        # A site with a server of its own must not be led to the public one. The login stays secret.
        if own := re.match(r"ntfy(s?)://(?:[^/]*@)?([^/@?]+)/[^/?]", value or "", re.IGNORECASE):
            typed[f"{name}.ntfy_server"] = f"http{own[1].lower()}://{own[2]}"
        return typed

    def read(self, name: str, typed: Typed, present: Any) -> object:
        return present if typed.get(f"{name}.service", "keep") == "keep" else read_push(name, typed)

    def say(self, value: str, site: Site) -> str:
        scheme = value.partition("://")[0].lower()
        return "ntfy" if scheme in ("ntfy", "ntfys") else "Mail" if "mailto" in scheme else "Another service"


@dataclass(frozen=True)
class ReportAddress(Push):
    """Where a report goes. A mail's recipient is no secret, so it is shown, and can be changed by itself."""

    macro = "report_address"
    with_ntfy: bool = False

    def show(self, name: str, value: Any) -> Typed:
        typed = super().show(name, value)
        typed[f"{name}.to"] = recipient_in(value or "") or ""
        return typed

    def read(self, name: str, typed: Typed, present: Any) -> object:
        url = super().read(name, typed, present)
        before = recipient_in(present or "")
        wanted = typed.get(f"{name}.to", before or "").strip()
        is_kept = typed.get(f"{name}.service", "keep") == "keep"
        return with_recipient(present, wanted) if is_kept and before not in (None, wanted) else url

    def say(self, value: str, site: Site) -> str:
        recipient = recipient_in(value)
        return f"Mail to {recipient}" if recipient else super().say(value, site)


class BrokerAddress(_Secret):
    """A broker's address, of which only the login is secret."""

    macro = "broker"

    def show(self, name: str, value: Broker | None) -> Typed:
        if value is None:
            return Typed({f"{name}.login": "new"})
        return Typed(
            {
                f"{name}.host": value.host,
                f"{name}.port": "" if value.port == (8883 if value.tls else 1883) else str(value.port),
                f"{name}.tls": "on" if value.tls else "",
                f"{name}.login": "keep" if value.user else "new",
            }
        )

    def read(self, name: str, typed: Typed, present: Broker | None) -> object:
        host = typed.get(f"{name}.host", "").strip().strip("[]")
        port = typed.get(f"{name}.port", "").strip()
        if not host:
            return None
        scheme = "mqtts" if typed.get(f"{name}.tls") else "mqtt"
        address = (f"[{host}]" if host.count(":") > 1 else host) + (f":{port}" if port else "")
        try:
            is_plain = parse_broker(f"{scheme}://{address}").host == host
        except ValueError:
            is_plain = False
        if not is_plain:
            raise Mistyped("Give the broker's name or IP address alone, and a port from 1 to 65535.")
        return f"{scheme}://{self._login(name, typed, present)}{address}"

    def _login(self, name: str, typed: Typed, present: Broker | None) -> str:
        user = password = ""
        if typed.get(f"{name}.login") == "keep" and present:
            user = present.user or ""
            password = present.password or ""
        elif typed.get(f"{name}.login") == "new":
            user = typed.get(f"{name}.user", "").strip()
            password = typed.get(f"{name}.password", "")
        if password and not user:
            raise Mistyped("Give the user as well as the password.")
        return ":".join(quote(part, safe="") for part in (user, password) if part) + ("@" if user else "")


def reveal(entry: Table, key: str, site: Site, ingest: str) -> dict[str, str | None]:
    """An entry's secrets under that key, by what each is called.

    `ingest` is the address at which devices reach us.
    """
    match entry, key:
        case Device(token=str(token)), "token":
            return {"Address for the device": f"{ingest}/e/{token}", "Token alone": token}
        case Device(mqtt=broker), "mqtt" if broker:
            return {"User": broker.user, "Password": broker.password}
        case Checkpoint(token=str(token)), "token":
            return {"Address for the job": f"{ingest}/ping/{token}"}
        case Checkpoint(tag=str(tag)), "tag":
            return {"Address for an NFC sticker": label_url(site, tag)}
        case Watcher(token=str(token)), "token":
            return {"Address for the watcher": f"{ingest}/watch/{token}"}
        case WatchedSite(token=str(token)), "token":
            return {"Address for the site": sites_address(site, ingest, token)}
        case ControlRoom(url=url), "url":
            return {"Address": url}
        case Key(id=login, token=token), "token":
            return {"Token, which is also its MQTT password": token, "MQTT user": login}
        case Destination(url=url), "url":
            return {"Apprise URL": url}
        case Settings(deadman=address), "deadman":
            return {"Deadman address": address}
    return {}
