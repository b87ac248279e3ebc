"""Site files for tests."""

from datetime import UTC
from pathlib import Path

from watchclock_shared.site.load import parse_site
from watchclock_shared.site.model import Site
from watchclock_shared.time.instants import parse_time

START = parse_time("2026-03-09T10:00:00+08:00", UTC, 0)  # a Monday
HEADER = '[site]\nid = "test"\nname = "Maple Court"\ntimezone = "Asia/Singapore"\n'


def table(name, /, **keys):
    def spell(value):
        return str(value).lower() if isinstance(value, bool) else repr(value)

    return f"\n[[{name}]]\n" + "".join(f"{key.rstrip('_')} = {spell(value)}\n" for key, value in keys.items())


def token(name):
    return f"{name}-token-0123456789"


def device(id="box", **keys):
    return table("device", id=id, token=token(id), **keys)


def checkpoint(id="east", device="box", threshold="60m", **keys):
    """With `threshold=None` it must be on a route."""
    return table(
        "checkpoint", id=id, device=device, **({"threshold": threshold} if threshold else {}), **keys
    )


def tag(name):
    return f"{name}-tag-0123456789"


def tagged(id="roof", threshold="60m", **keys):
    """A checkpoint with a label and no device. With `threshold=None` it must be on a route."""
    return table("checkpoint", id=id, tag=tag(id), **({"threshold": threshold} if threshold else {}), **keys)


def welfare(id="lone", threshold="30m", **keys):
    return table("checkpoint", id=id, rule="welfare", threshold=threshold, **keys)


def route(id="night", checkpoints=("north", "east", "south"), **keys):
    return table("route", id=id, checkpoints=list(checkpoints), **keys)


def route_points(*ids, device="box"):
    return "".join(checkpoint(id, device, threshold=None) for id in ids or ("north", "east", "south"))


def job(id="backup", threshold="25h", **keys):
    return table("checkpoint", id=id, rule="job", token=token(id), threshold=threshold, **keys)


def watcher(id="certs", **keys):
    return table("watcher", id=id, token=token(id), **keys)


def target(id="phone", url="json://127.0.0.1:9", **keys):
    return table("notify", id=id, url=url, **keys)


def watched_site(id="maple", **keys):
    return table("watched_site", id=id, name=id.title(), token=token(id), **keys)


def control_room(site="maple", at="http://192.0.2.1:8081", **keys):
    return table("control_room", id="hq", url=f"{at}/sites/{token(site)}", **keys)


def key(role):
    return table("key", id=role, role=role, token=token(role))


def site(*parts, header=HEADER):
    return parse_site((header + "".join(parts)).encode(), Path("site.toml"), Site)
