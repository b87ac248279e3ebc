"""Reasons not to trust the screen, which every page shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from watchclock_shared.features.devices.alerts import say_last_heard
from watchclock_shared.features.devices.messages import DeviceView
from watchclock_shared.features.tunnel.alerts import TunnelDown
from watchclock_shared.messages.alerts import Alert, for_reader
from watchclock_shared.text.counts import say_some
from watchclock_shared.text.language import say, say_counted
from watchclock_shared.text.sentence import as_sentence, commas
from watchclock_shared.text.times import say_duration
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
        *(_of_alert(web, alert) for alert in alerts),
        *_tunnel_faults(web),
        *_push_faults(web),
        *_set_up_faults(web),
    ]


def _of_alert(web: Web, alert: Alert) -> Banner:
    alert = for_reader(alert, web.host.site.zone, web.host.clock.now())
    return Banner(f"alert-{alert.id}", "blind", alert.title, alert.detail)


def _silent_devices(web: Web, devices: list[DeviceView]) -> Iterator[Banner]:
    silent = [device for device in devices if device.silent]
    if len(silent) == 1:
        (device,) = silent
        heard = say_last_heard(device.last_heard_at, web.host.site.zone, web.host.clock.now())
        text = commas(heard, say("so we cannot see what it watches. Check its power and cable."))
        yield Banner("silent", "blind", say("{name} is silent", name=device.name), text)
    elif silent:
        names = say_some([device.name for device in silent], _DEVICES_NAMED)
        text = say("{names}. We cannot see their checkpoints. Check power and cables.", names=names)
        yield Banner(
            "silent",
            "blind",
            say_counted("{count} device is silent", "{count} devices are silent", len(silent)),
            text,
        )


def _storage_faults(web: Web) -> Iterator[Banner]:
    if web.ingest and not web.ingest.storing:
        text = say("The disk is full or failing, so check-ins and alarms are being refused. Call for help.")
        yield Banner("storing", "fault", say("Nothing can be stored"), text)
    if web.up("timer") and web.beat and web.beat.problem:
        yield Banner("ledger", "fault", say("The record cannot be written"), web.beat.problem)


def _tunnel_faults(web: Web) -> Iterator[Banner]:
    if trouble := web.tunnel.banner:
        words = TunnelDown(trouble=trouble).words(web.host.site.zone, web.host.clock.now())
        yield Banner("tunnel", "blind", words.title, words.detail)


def _push_faults(web: Web) -> Iterator[Banner]:
    site = web.host.site
    notifier_has_stopped = web.up("timer") and not web.up("notifier") and not web.just_started
    if notifier_has_stopped and (site.targets or site.reports or site.control_rooms):
        title = say("Phones are not being told") if site.targets else say("Reports are not being sent")
        title = say("The control room is not being told") if site.control_rooms else title
        yield Banner("notifier", "notice", title, say("The notifier has stopped. Alerts still show here."))
    if notifier := web.notifier:
        for status in notifier.targets:
            if status.error and status.id in site.target:
                title = say("Pushes to {name} are failing", name=site.target[status.id].label)
                sentence = as_sentence(status.error)
                yield Banner(f"target-{status.id}", "notice", title, sentence)
        for status in notifier.reports:
            if status.error and status.id in site.report:
                title = say("Reports to {name} are failing", name=site.report[status.id].label)
                sentence = as_sentence(status.error)
                yield Banner(f"report-{status.id}", "notice", title, sentence)


def _set_up_faults(web: Web) -> Iterator[Banner]:
    if mistake := web.host.current.error:
        title = say("The site file has a mistake, so the last good one is in use")
        yield Banner("site", "notice", title, mistake)
    yield from _clock_faults(web)


def _clock_faults(web: Web) -> Iterator[Banner]:
    if not (web.beat and web.up("timer")):
        return
    question = web.beat.clock_question
    if question:
        by = round(abs(question.by), -3)  # a jump of 8 hours may be measured a millisecond short
        title = say("This computer's clock went back by {duration}", duration=say_duration(by))
        if question.kind == "jumped":
            title = say("This computer's clock jumped forward by {duration}", duration=say_duration(by))
        yield Banner(
            "clock", "notice", title, say("An admin can say on the Setup page which time was right.")
        )
    elif web.beat.clock_wrong:
        text = say(
            "The times shown here and duty hours may be wrong until someone sets it. Countdowns are right."
        )
        yield Banner("clock", "notice", say("This computer's clock is wrong"), text)
