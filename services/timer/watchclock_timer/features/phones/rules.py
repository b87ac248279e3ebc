"""When it is worth telling someone that phones cannot get through."""

from watchclock_shared.features.phones.alerts import WebDown
from watchclock_shared.time.durations import MINUTE
from watchclock_timer.engine.decisions import Open, Resolve, Wait

WEB_DOWN_TOLD_AFTER = MINUTE


def web_down(since: int | None, site_uses_phones: bool, now: int) -> Open | Resolve | Wait:
    """Decides on the one alert that stands for all the checkpoints which a stopped web service blinds."""
    if not site_uses_phones:
        return Resolve("removed")
    if since is None:
        return Resolve("heard")
    if now < since + WEB_DOWN_TOLD_AFTER:
        return Wait("it may only be restarting", until=since + WEB_DOWN_TOLD_AFTER)
    return Open(WebDown(since=since), since=since)
