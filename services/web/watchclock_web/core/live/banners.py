"""Reasons not to trust the screen, which every page shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from watchclock_shared.features.devices.messages import DeviceView
from watchclock_shared.features.tunnel.alerts import TunnelDown
from watchclock_shared.messages.alerts import Alert
from watchclock_shared.text.counts import say_some
from watchclock_shared.text.sentence import as_sentence
from watchclock_shared.text.times import say_duration, say_time
from watchclock_web.core.service import Web

_DEVICES_NAMED = 3


@dataclass(frozen=True)
class Banner:
    key: str
    tone: Literal["blind", "fault", "notice"]
    title: str
    text: str


def banners(web: Web, devices: list[DeviceView], alerts: list[Alert]) -> list[Banner]:
    """The gravest first. `alerts` are those that every page must show."""
    return [
        *_silent_devices(web, devices),
        *_storage_faults(web),
        *(Banner(f"alert-{alert.id}", "blind", alert.title, alert.detail) for alert in alerts),
        *_tunnel_faults(web),
        *_push_faults(web),
        *_set_up_faults(web),
    ]


def _silent_devices(web: Web, devices: list[DeviceView]) -> Iterator[Banner]:
    silent = [device for device in devices if device.silent]
    if len(silent) == 1:
        (device,) = silent
        text = f"{_last_heard(web, device)}, so we cannot see what it watches. Check its power and cable."
        yield Banner("silent", "blind", f"{device.name} is silent", text)
    elif silent:
        names = say_some([device.name for device in silent], _DEVICES_NAMED)
        text = f"{names}. We cannot see their checkpoints. Check power and cables."
        yield Banner("silent", "blind", f"{len(silent)} devices are silent", text)


def _last_heard(web: Web, device: DeviceView) -> str:
    if not device.last_heard_at:
        return "Never heard from"
    return f"Nothing heard since {say_time(device.last_heard_at, web.host.site.zone, web.host.clock.now())}"


def _storage_faults(web: Web) -> Iterator[Banner]:
    if web.ingest and not web.ingest.storing:
        text = "The disk is full or failing, so check-ins and alarms are being refused. Call for help."
        yield Banner("storing", "fault", "Nothing can be stored", text)
    if web.up("timer") and web.beat and web.beat.problem:
        yield Banner("ledger", "fault", "The record cannot be written", web.beat.problem)


def _tunnel_faults(web: Web) -> Iterator[Banner]:
    if trouble := web.tunnel.banner:
        words = TunnelDown(trouble=trouble).words(web.host.site.zone, web.host.clock.now())
        yield Banner("tunnel", "blind", words.title, words.detail)


def _push_faults(web: Web) -> Iterator[Banner]:
    site = web.host.site
    notifier_has_stopped = web.up("timer") and not web.up("notifier") and not web.just_started
    if notifier_has_stopped and (site.targets or site.reports or site.control_rooms):
        title = "Phones are not being told" if site.targets else "Reports are not being sent"
        title = "The control room is not being told" if site.control_rooms else title
        yield Banner("notifier", "notice", title, "The notifier has stopped. Alerts still show here.")
    if notifier := web.notifier:
        for status in notifier.targets:
            if status.error and status.id in site.target:
                title = f"Pushes to {site.target[status.id].label} are failing"
                sentence = as_sentence(status.error)
                yield Banner(f"target-{status.id}", "notice", title, sentence)
        for status in notifier.reports:
            if status.error and status.id in site.report:
                title = f"Reports to {site.report[status.id].label} are failing"
                sentence = as_sentence(status.error)
                yield Banner(f"report-{status.id}", "notice", title, sentence)


def _set_up_faults(web: Web) -> Iterator[Banner]:
    if mistake := web.host.current.error:
        title = "The site file has a mistake, so the last good one is in use"
        yield Banner("site", "notice", title, mistake)
    yield from _clock_faults(web)


def _clock_faults(web: Web) -> Iterator[Banner]:
    if not (web.beat and web.up("timer")):
        return
    question = web.beat.clock_question
    if question:
        moved = "jumped forward" if question.kind == "jumped" else "went back"
        by = round(abs(question.by), -3)  # a jump of 8 hours may be measured a millisecond short
        title = f"This computer's clock {moved} by {say_duration(by)}"
        yield Banner("clock", "notice", title, "An admin can say on the Setup page which time was right.")
    elif web.beat.clock_wrong:
        text = "The times shown here and duty hours may be wrong until someone sets it. Countdowns are right."
        yield Banner("clock", "notice", "This computer's clock is wrong", text)
