"""What an admin is shown on asking for one of an entry's secrets."""

from watchclock_shared.features.checkpoints.site import Checkpoint
from watchclock_shared.features.devices.site import Device
from watchclock_shared.features.phones.tags import label_url
from watchclock_shared.features.watchers.site import Watcher
from watchclock_shared.site.model import Key, Settings, Site
from watchclock_shared.site.tables import Destination, Table


def reveal(entry: Table, key: str, site: Site, ingest: str) -> dict[str, str | None]:
    """By what each is called. `ingest` is the address at which devices reach us."""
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
        case Key(id=login, token=token), "token":
            return {"Token, which is also its MQTT password": token, "MQTT user": login}
        case Destination(url=url), "url":
            return {"Apprise URL": url}
        case Settings(deadman=address), "deadman":
            return {"Deadman address": address}
    return {}
